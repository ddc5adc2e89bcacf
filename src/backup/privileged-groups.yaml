# The API groups whose objects grant rights or change the API itself. `restore` creates none of them, and the chart
# makes no role for them. After a change: UPDATE_GENERATED=1 cargo test generated

- rbac.authorization.k8s.io
- admissionregistration.k8s.io
- apiextensions.k8s.io
- apiregistration.k8s.io

# OpenShift serves roles, bindings and Namespaces under these names too.
- authorization.openshift.io
- project.openshift.io

# These hold OpenShift's users and groups, its tokens, and the constraints on what a Pod may do.
- user.openshift.io
- oauth.openshift.io
- security.openshift.io
