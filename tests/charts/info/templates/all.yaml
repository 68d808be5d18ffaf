apiVersion: v1
kind: Secret
metadata:
  name: info
stringData:
  address: https://example.invalid
