terraform {
  required_providers {
    azurerm = {
      source  = "registry.terraform.io/hashicorp/azurerm"
      version = "~> 4.74"
    }
  }
}

variable "environment_id" {
  type = string
}

resource "azurerm_container_app" "shop" {
  name                         = "shop"
  resource_group_name          = "retail"
  container_app_environment_id = var.environment_id
  revision_mode                = "Single"

  template {
    container {
      name   = "web"
      image  = "example.com/shop:1"
      cpu    = 1
      memory = "2Gi"

      liveness_probe {
        transport = "HTTP"
        port      = 8080
        path      = "/healthz"
      }

      readiness_probe {
        transport = "TCP"
        port      = 8080 # the program listens once it is ready
      }
    }
  }
}
