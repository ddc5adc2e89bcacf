//! Sets up and inspects the cluster, sharing no code with the plugin.

use futures::{StreamExt, stream};
use http::Request;
use http_body_util::BodyExt;
use kube::{Client, Config};
use serde_json::{Value, json};

use super::{
    RUNTIME, eventually,
    objects::{NODE, NRT, Resource},
    pki::Identity,
};

#[derive(Clone)]
pub struct Admin {
    pub client: Client,
}

impl Admin {
    pub fn new(port: u16, authority: &Identity, token: Option<&str>) -> Self {
        let mut config = Config::new(format!("https://127.0.0.1:{port}").parse().unwrap());
        config.root_cert = Some(vec![authority.cert.to_der().unwrap()]);
        config.auth_info.token = token.map(Into::into);
        (config.default_retry, config.disable_compression) = (false, true);
        let _inside = RUNTIME.enter();
        Admin { client: Client::try_from(config).unwrap() }
    }

    pub async fn send(&self, method: &str, path: &str, body: &Value) -> anyhow::Result<Value> {
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request =
            Request::builder().method(method).uri(path).header("content-type", content_type).body(body.into())?;
        let (head, body) = self.client.send(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        anyhow::ensure!(head.status.is_success(), "{method} {path}: {}", String::from_utf8_lossy(&body));
        Ok(serde_json::from_slice(&body).unwrap_or_default())
    }

    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: &Value) -> Value {
        RUNTIME.block_on(self.send(method, path, body)).unwrap()
    }

    pub fn answers(&self, path: &str) -> bool {
        RUNTIME.block_on(self.send("GET", path, &Value::Null)).is_ok()
    }

    pub fn create(&self, resource: &Resource, objects: impl IntoIterator<Item = Value>) {
        self.send_all(
            "POST",
            objects.into_iter().map(|object| (resource.path(object["metadata"]["namespace"].as_str()), object)),
        );
    }

    /// Plain objects with these names.
    pub fn add(&self, resource: &Resource, names: impl IntoIterator<Item = impl AsRef<str>>) {
        self.create(resource, names.into_iter().map(|name| resource.object(name.as_ref())));
    }

    /// The usual scene.
    pub fn populate(&self, nodes: &[&str], nrts: &[&str]) {
        self.add(&NODE, nodes);
        self.add(&NRT, nrts);
    }

    pub fn delete(&self, resource: &Resource, names: impl IntoIterator<Item = impl AsRef<str>>) {
        self.send_all("DELETE", names.into_iter().map(|name| (resource.path_of(name.as_ref()), Value::Null)));
    }

    pub fn send_all(&self, method: &str, requests: impl Iterator<Item = (String, Value)>) {
        RUNTIME.block_on(stream::iter(requests).for_each_concurrent(8, |(path, body)| async move {
            self.send(method, &path, &body).await.unwrap();
        }));
    }

    pub fn get(&self, resource: &Resource, name: &str) -> Value {
        self.call("GET", &resource.path_of(name), &Value::Null)
    }

    pub fn find(&self, resource: &Resource, name: &str) -> Option<Value> {
        let path = format!("{}?fieldSelector=metadata.name={name}", resource.path(None));
        self.call("GET", &path, &Value::Null)["items"].get(0).cloned()
    }

    pub fn patch(&self, resource: &Resource, name: &str, patch: Value) {
        self.call("PATCH", &resource.path_of(name), &patch);
    }

    pub fn items(&self, resource: &Resource) -> Vec<Value> {
        self.call("GET", &resource.path(None), &Value::Null)["items"].as_array().cloned().unwrap_or_default()
    }

    /// Sorted, as the server lists them.
    pub fn names(&self, resource: &Resource) -> Vec<String> {
        self.items(resource).iter().map(|item| item["metadata"]["name"].as_str().unwrap().into()).collect()
    }

    pub fn install<'a>(&self, resources: impl IntoIterator<Item = &'a Resource> + Clone) {
        self.send_all("POST", resources.clone().into_iter().map(|resource| (CRDS.into(), resource.definition())));
        for resource in resources {
            eventually("the CRD is served", || self.answers(&resource.path(None)) && self.indexes(resource));
        }
    }

    pub fn uninstall(&self, resource: &Resource) {
        self.call("DELETE", &format!("{CRDS}/{}.{}", resource.plural, resource.group()), &Value::Null);
        eventually("the CRD is gone", || {
            !self.call("GET", "/apis", &Value::Null).to_string().contains(resource.api_version)
        });
    }

    fn indexes(&self, resource: &Resource) -> bool {
        let lists = |path: &str, text: &str| {
            RUNTIME.block_on(self.send("GET", path, &Value::Null)).is_ok_and(|index| index.to_string().contains(text))
        };
        lists("/apis", resource.api_version) && lists(&format!("/apis/{}", resource.api_version), resource.plural)
    }

    /// The token of a new ServiceAccount that has just these rules, as (group, resource, verbs).
    pub fn token_for(&self, rules: &[(&str, &str, &[&str])]) -> String {
        let name = format!("user-{}", fastrand::u32(..));
        let metadata = json!({ "name": name });
        let rbac = "/apis/rbac.authorization.k8s.io/v1";
        let listed: Vec<_> = rules
            .iter()
            .map(|(group, resource, verbs)| json!({ "apiGroups": [group], "resources": [resource], "verbs": verbs }))
            .collect();
        self.call("POST", "/api/v1/namespaces/default/serviceaccounts", &json!({ "metadata": metadata }));
        self.call("POST", &format!("{rbac}/clusterroles"), &json!({ "metadata": metadata, "rules": listed }));
        let subject = json!({ "kind": "ServiceAccount", "namespace": "default", "name": name });
        let binding =
            json!({ "metadata": metadata, "roleRef": { "kind": "ClusterRole", "name": name }, "subjects": [subject] });
        self.call("POST", &format!("{rbac}/clusterrolebindings"), &binding);
        if let Some((group, resource, verbs)) = rules.first() {
            let attributes = json!({ "group": group, "resource": resource, "verb": verbs[0] });
            let review = json!({ "spec": { "user": format!("system:serviceaccount:default:{name}"), "resourceAttributes": attributes } });
            let allowed = || {
                self.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", &review)["status"]["allowed"]
                    == true
            };
            eventually("the role is in force", allowed);
        }
        self.token_of("default", &name)
    }

    pub fn token_of(&self, namespace: &str, account: &str) -> String {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
        self.call("POST", &path, &json!({ "spec": {} }))["status"]["token"].as_str().unwrap().into()
    }
}

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
