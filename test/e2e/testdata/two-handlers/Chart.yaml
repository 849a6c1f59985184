apiVersion: v2
name: two-handlers
version: 0.1.0
