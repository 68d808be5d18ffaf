apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      containers:
        - {name: agent, image: "example.invalid/agent:1"}
      volumes:
        - {name: configuration, hostPath: {path: /etc/cni/net.d}}
