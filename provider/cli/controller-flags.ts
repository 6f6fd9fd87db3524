/** The flags of `talos-fleet controller`. Durations are in milliseconds. */
export interface ControllerFlags {
  kubeconfig?: string;
  master?: string;
  talosconfig?: string;
  controllers: string[];
  once?: boolean;
  nodes?: string[];
  timeout: number;
  cloudConfig?: string;
  clusterName?: string;
  nodeStatusUpdateFrequency: number;
  nodeMonitorPeriod: number;
  allocateNodeCidrs?: boolean;
  cidrAllocatorType?: string;
  clusterCidr?: string[];
  serviceClusterIpRange?: string[];
  nodeCidrMaskSize?: number;
  nodeCidrMaskSizeIpv4?: number;
  nodeCidrMaskSizeIpv6?: number;
  leaderElect: boolean;
  leaderElectResourceName: string;
  leaderElectResourceNamespace: string;
  leaderElectLeaseDuration: number;
  leaderElectRenewDeadline: number;
  leaderElectRetryPeriod: number;
}
