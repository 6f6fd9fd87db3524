name: cloud-controller
description: A cluster whose Nodes a cloud controller initialises and gives pod CIDRs.
runtime: nodejs
