apiVersion: batch/v1
kind: Job
metadata:
  name: unregister
  annotations:
    helm.sh/hook: pre-delete
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: unregister
          image: example.invalid/kubectl:1
          command:
            - sh
            - -c
            - |
              kubectl delete validatingwebhookconfiguration ingress
              echo "to remove the cache too: kubectl delete pvc ingress-cache"
