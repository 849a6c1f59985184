param slowSeconds int = 20
param region string = 'west'
@secure()
param token string = 'hunter2'

module identity 'br/public:avm/res/managed-identity/user-assigned-identity:0.4.0' = {
  name: 'identity'
  params: { name: 'shop' }
}

module web 'modules/app.bicep' = {
  name: 'web'
  params: {
    name: 'web-${region}'
    principal: identity.outputs.principalId
    moreProbes: [
      {
        type: 'Readiness'
        periodSeconds: slowSeconds
        timeoutSeconds: 300
        httpGet: { port: 80, path: token }
      }
    ]
  }
}

module workers 'modules/app.bicep' = [for queue in ['mail', 'print']: if (queue != 'print') {
  name: queue
  params: {
    name: '${queue}-${uniqueString(resourceGroup().id)}'
    principal: ''
    livePath: ''
    moreProbes: loadJsonContent('probes.txt')
  }
}]
