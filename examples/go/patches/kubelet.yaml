machine:
  kubelet:
    extraConfig:
      maxPods: 200
