apiVersion: v2
name: info
version: 1.0.0
