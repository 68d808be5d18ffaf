apiVersion: batch/v1
kind: Job
metadata:
  name: forget-account
  annotations:
    helm.sh/hook: post-delete
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: forget
          image: example.invalid/kubectl:1
          command: [kubectl]
          args: [delete, secret/acme-account]
