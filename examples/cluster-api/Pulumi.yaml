name: cluster-api
description: Cluster API Machines and a MachineDeployment with Talos bootstrap data, and no bootstrap provider.
runtime: nodejs
