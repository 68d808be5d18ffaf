apiVersion: v2
name: dashboard
version: 1.0.0
