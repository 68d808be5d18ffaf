apiVersion: v2
name: object-store
version: 1.0.0
