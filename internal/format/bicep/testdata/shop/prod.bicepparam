using 'main.bicep'

var base = 30
param slowSeconds = base * 2
param region = readEnvironmentVariable('SHOP_REGION')
param token = 'hunter3'
