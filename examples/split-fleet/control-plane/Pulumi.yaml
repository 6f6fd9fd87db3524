name: split-fleet-control-plane
description: The control planes and the secrets of a fleet that is split over stacks.
runtime: nodejs
