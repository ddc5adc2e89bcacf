# Generated from src/backup/privileged-groups.yaml. To update: UPDATE_GENERATED=1 cargo test generated
- rbac.authorization.k8s.io
- admissionregistration.k8s.io
- apiextensions.k8s.io
- apiregistration.k8s.io
- authorization.openshift.io
- project.openshift.io
- user.openshift.io
- oauth.openshift.io
- security.openshift.io
