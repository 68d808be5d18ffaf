apiVersion: v2
name: monitoring
version: 1.0.0
