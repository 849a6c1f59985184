param name string
param principal string
param livePath string = '/live'
param moreProbes array = []

resource app 'Microsoft.App/containerApps@2024-03-01' = {
  name: name
  location: 'westeurope'
  properties: {
    template: {
      containers: [
        for container in ['main']: {
          name: container
          image: 'example.com/web:1'
          env: [{ name: 'PRINCIPAL', value: principal }]
          probes: union(
            empty(livePath)
              ? []
              : [
                  {
                    type: 'Liveness'
                    httpGet: { path: livePath, port: 8080 }
                    periodSeconds: 5
                  }
                ],
            moreProbes
          )
        }
      ]
    }
  }
}
