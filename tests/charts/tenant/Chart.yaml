apiVersion: v2
name: tenant
version: 1.0.0
