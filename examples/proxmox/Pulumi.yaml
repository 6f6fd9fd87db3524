name: proxmox
description: Talos on Proxmox VE, configured in maintenance mode.
runtime: nodejs
