//! Gives each form of kubeconfig to real kubectl and to the plugin. The server's audit log says who came.

mod credentials;
mod exec;
mod files;
mod network;
mod oidc;

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{
    prelude::*,
    support::{control_plane::ControlPlane, shell::kubeconfig},
};

/// A working set-up for a case to alter.
pub struct Form<'a> {
    plane: &'a ControlPlane,
    shell: Shell,
    /// Written to the file that `KUBECONFIG` names, unless the case wrote that itself.
    config: Value,
    flags: String,
    /// Stays up while the case runs.
    front: Option<Proxy>,
}

impl<'a> Form<'a> {
    fn new(plane: &'a ControlPlane) -> Self {
        let mut shell = Shell::bare();
        shell.set("KUBECONFIG", shell.path("config"));
        Form {
            plane,
            shell,
            config: kubeconfig(plane.port, &plane.authority, &plane.token),
            flags: String::new(),
            front: None,
        }
    }

    fn cluster(&mut self) -> &mut Value {
        &mut self.config["clusters"][0]["cluster"]
    }

    fn user(&mut self) -> &mut Value {
        &mut self.config["users"][0]["user"]
    }

    fn add(&mut self, section: &str, name: &str, body: Value) {
        self.config[format!("{section}s")].as_array_mut().unwrap().push(json!({ "name": name, section: body }));
    }

    fn yaml(&self) -> String {
        serde_saphyr::to_string(&self.config).unwrap()
    }

    fn save(&self, bytes: impl AsRef<[u8]>) {
        self.shell.write("config", bytes);
    }

    fn finish(&self) {
        if !self.shell.path("config").exists() {
            self.save(self.yaml());
        }
    }
}

fn base64(text: &str) -> String {
    BASE64_STANDARD.encode(text)
}

pub enum Expect {
    /// Both get in as this identity.
    As(&'static str),
    /// Both fail, and the plugin says this.
    Refusal(&'static str),
}

type Case = (&'static str, Expect, fn(&mut Form<'_>));

fn both_agree_on(cases: &[Case]) {
    let cluster = Cluster::with(&["a"], &[]);
    let mut disagreements = Vec::new();
    for (name, expected, arrange) in cases {
        let mut form = Form::new(&cluster);
        arrange(&mut form);
        form.finish();

        let visit = |args: String| {
            let before = cluster.node_listers().len();
            let output = form.shell.kubectl(&args);
            let identity = (output.code == Some(0)).then(|| {
                eventually("the request is logged", || cluster.node_listers().len() > before);
                cluster.node_listers().remove(before)
            });
            (identity, output)
        };
        let (kubectl, by_kubectl) = visit(format!("get nodes {}", form.flags));
        let (plugin, by_plugin) = visit(format!("nrt-gc {} list-orphans -v=10", form.flags));

        let agrees = match expected {
            Expect::As(identity) => [&kubectl, &plugin].iter().all(|seen| seen.as_deref() == Some(identity)),
            Expect::Refusal(why) => kubectl.is_none() && by_plugin.code == Some(1) && by_plugin.stderr.contains(why),
        };
        let leaks = ["secret", "PRIVATE KEY", "LS0tLS1"].iter().any(|credential| by_plugin.stderr.contains(credential));
        if !agrees || leaks {
            disagreements.push(format!(
                "{name}:\n  kubectl {kubectl:?} {}\n  plugin {plugin:?} {}",
                by_kubectl.stderr, by_plugin.stderr
            ));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
