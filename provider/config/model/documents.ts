// Generated from the model by `npm run generate`. Do not edit.
import type { Dictionary, Field, FreeForm, List, Section, Text } from "./shapes";

/** A document of a machine config, or a patch of one, told by its `kind`. */
export type ConfigDocument =
  | V1Alpha1Config
  | CRIBaseRuntimeSpecConfig
  | CRICustomizationConfig
  | ContainerConfig
  | ExtensionServiceConfig
  | ImageCacheConfig
  | ImageVerificationConfig
  | RegistryAuthConfig
  | RegistryMirrorConfig
  | RegistryTLSConfig
  | DiscoveryIdentityConfig
  | DiscoveryServiceConfig
  | KubeAPIServerCAConfig
  | KubeAPIServerConfig
  | KubeAdmissionControlConfig
  | KubeAggregatorCAConfig
  | KubeAuditPolicyConfig
  | KubeAuthenticationConfig
  | KubeAuthorizerConfig
  | KubeClusterConfig
  | KubeControllerManagerConfig
  | KubeCoreDNSConfig
  | KubeCredentialProviderConfig
  | KubeEtcdEncryptionConfig
  | KubeExternalManifestConfig
  | KubeFlannelCNIConfig
  | KubeInlineManifestConfig
  | KubeNetworkConfig
  | KubeNodeConfig
  | KubePrismConfig
  | KubeProxyConfig
  | KubeSchedulerConfig
  | KubeServiceAccountConfig
  | KubeStaticPodConfig
  | KubeTalosAPIAccessConfig
  | KubeletConfig
  | BondConfig
  | BridgeConfig
  | DummyLinkConfig
  | EthernetConfig
  | LinkAliasConfig
  | LinkConfig
  | VLANConfig
  | VRFConfig
  | VethConfig
  | WireguardConfig
  | BGPInstanceConfig
  | BlackholeRouteConfig
  | DHCPv4Config
  | DHCPv6Config
  | HCloudVIPConfig
  | HTTPProbeConfig
  | HostnameConfig
  | KubeSpanConfig
  | KubeSpanEndpointsConfig
  | Layer2VIPConfig
  | NetworkDefaultActionConfig
  | NetworkRuleConfig
  | ResolverConfig
  | RoutingRuleConfig
  | StaticHostConfig
  | TCPProbeConfig
  | TimeSyncConfig
  | EnvironmentConfig
  | EtcFileConfig
  | EventSinkConfig
  | KernelModuleConfig
  | KmsgLogConfig
  | OOMConfig
  | PCIDriverRebindConfig
  | SecurityProfileConfig
  | SideroLinkConfig
  | SysctlConfig
  | SysfsConfig
  | TrustedRootsConfig
  | UdevRulesConfig
  | UnattendedInstallConfig
  | WatchdogTimerConfig
  | ExistingVolumeConfig
  | ExternalVolumeConfig
  | FilesystemScrubConfig
  | FilesystemTrimConfig
  | LVMLogicalVolumeConfig
  | LVMVolumeGroupConfig
  | RAIDArrayConfig
  | RawVolumeConfig
  | SwapVolumeConfig
  | UserVolumeConfig
  | VolumeConfig
  | ZswapConfig;

/** The main document, with `machine` and `cluster`. It has no `kind`. */
export interface V1Alpha1Config extends Section {
  readonly apiVersion?: undefined;
  readonly kind?: undefined;
  readonly version?: Field<string>;
  /** Makes Talos log more. */
  readonly debug?: Field<boolean>;
  readonly persist?: Field<boolean>;
  /** The settings of this machine. */
  readonly machine?: MachineSection | null;
  /** The settings of the Kubernetes cluster. */
  readonly cluster?: ClusterSection | null;
}

/** At `machine`. */
export interface MachineSection extends Section {
  /** `controlplane` or `worker`. The `machineType` option sets it. */
  readonly type?: Field<string>;
  /** The token with which a worker asks for its Talos API certificate. Secret. */
  readonly token?: Field<string>;
  /** The CA of the Talos API. Only control planes have its key. */
  readonly ca?: MachineCaSection | null;
  /** More CAs that the Talos API trusts, as during a rotation. Since Talos v1.7. */
  readonly acceptedCAs?: Field<List<MachineAcceptedCAsSection>>;
  /** More names and addresses for the Talos API's certificate. */
  readonly certSANs?: Field<List<string>>;
  /** Turns off the scheduler or the controller manager on this machine. */
  readonly controlPlane?: MachineControlPlaneSection | null;
  /** The kubelet's image, arguments and configuration. */
  readonly kubelet?: MachineKubeletSection | null;
  /** Static pods, as Kubernetes manifests. */
  readonly pods?: Field<List<FreeForm>>;
  /** The hostname, links and name servers. */
  readonly network?: MachineNetworkSection | null;
  /** More disks to partition and mount. */
  readonly disks?: Field<List<MachineDisksSection>>;
  /** Where Talos is installed, and from which image. */
  readonly install?: MachineInstallSection | null;
  /** Files to create, overwrite or append to at boot. */
  readonly files?: Field<List<MachineFilesSection>>;
  /** Environment variables of Talos's services, such as `https_proxy`. */
  readonly env?: Field<Dictionary<Text>>;
  /** Time servers. */
  readonly time?: MachineTimeSection | null;
  /** Kernel parameters under /proc/sys. */
  readonly sysctls?: Field<Dictionary<Text>>;
  /** Kernel parameters under /sys. */
  readonly sysfs?: Field<Dictionary<Text>>;
  /** Mirrors, credentials and TLS settings of image registries. */
  readonly registries?: MachineRegistriesSection | null;
  /** Encryption of the STATE and EPHEMERAL partitions. */
  readonly systemDiskEncryption?: MachineSystemDiskEncryptionSection | null;
  /** Optional parts of Talos, such as KubePrism and host DNS. */
  readonly features?: MachineFeaturesSection | null;
  /** More udev rules. */
  readonly udev?: MachineUdevSection | null;
  /** Where the logs of Talos's services are sent. */
  readonly logging?: MachineLoggingSection | null;
  /** Kernel modules to load. */
  readonly kernel?: MachineKernelSection | null;
  /** Seccomp profiles that pods may name. Since Talos v1.2. */
  readonly seccompProfiles?: Field<List<MachineSeccompProfilesSection>>;
  /** Changes to the OCI runtime spec of every pod's containers. Since Talos v1.9. */
  readonly baseRuntimeSpecOverrides?: Field<FreeForm>;
  /** Labels of this machine's Node. Since Talos v1.3. */
  readonly nodeLabels?: Field<Dictionary<Text>>;
  /** Annotations of this machine's Node. Since Talos v1.8. */
  readonly nodeAnnotations?: Field<Dictionary<Text>>;
  /** Taints of this machine's Node, each as `value:Effect`. Since Talos v1.6. */
  readonly nodeTaints?: Field<Dictionary<Text>>;
}

/** At `machine.ca`. */
export interface MachineCaSection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
  /** Base64. Secret. */
  readonly key?: Field<string>;
}

/** At `machine.acceptedCAs`. */
export interface MachineAcceptedCAsSection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
}

/** At `machine.controlPlane`. */
export interface MachineControlPlaneSection extends Section {
  readonly controllerManager?: MachineControlPlaneControllerManagerSection | null;
  readonly scheduler?: MachineControlPlaneSchedulerSection | null;
}

/** At `machine.controlPlane.controllerManager`. */
export interface MachineControlPlaneControllerManagerSection extends Section {
  readonly disabled?: Field<boolean>;
}

/** At `machine.controlPlane.scheduler`. */
export interface MachineControlPlaneSchedulerSection extends Section {
  readonly disabled?: Field<boolean>;
}

/** At `machine.kubelet`. */
export interface MachineKubeletSection extends Section {
  readonly image?: Field<string>;
  readonly clusterDNS?: Field<List<string>>;
  /** More command-line flags, without their dashes. */
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  /** Paths of the host to mount into the kubelet's container. */
  readonly extraMounts?: Field<List<MachineKubeletExtraMountsSection>>;
  /** Fields of Kubernetes' KubeletConfiguration. */
  readonly extraConfig?: Field<FreeForm>;
  /** Since Talos v1.6. */
  readonly credentialProviderConfig?: Field<FreeForm>;
  /** Since Talos v1.2. */
  readonly defaultRuntimeSeccompProfileEnabled?: Field<boolean>;
  readonly registerWithFQDN?: Field<boolean>;
  /** Picks the Node's address by subnet. */
  readonly nodeIP?: MachineKubeletNodeIPSection | null;
  /** Since Talos v1.2. */
  readonly skipNodeRegistration?: Field<boolean>;
  /** Since Talos v1.3. */
  readonly disableManifestsDirectory?: Field<boolean>;
}

/** At `machine.kubelet.extraMounts`. */
export interface MachineKubeletExtraMountsSection extends Section {
  readonly destination?: Field<string>;
  readonly type?: Field<string>;
  readonly source?: Field<string>;
  readonly options?: Field<List<string>>;
  /** Since Talos v1.6. */
  readonly uidMappings?: Field<List<MachineKubeletExtraMountsUidMappingsSection>>;
  /** Since Talos v1.6. */
  readonly gidMappings?: Field<List<MachineKubeletExtraMountsGidMappingsSection>>;
}

/** At `machine.kubelet.extraMounts.uidMappings`. */
export interface MachineKubeletExtraMountsUidMappingsSection extends Section {
  readonly containerID?: Field<number>;
  readonly hostID?: Field<number>;
  readonly size?: Field<number>;
}

/** At `machine.kubelet.extraMounts.gidMappings`. */
export interface MachineKubeletExtraMountsGidMappingsSection extends Section {
  readonly containerID?: Field<number>;
  readonly hostID?: Field<number>;
  readonly size?: Field<number>;
}

/** At `machine.kubelet.nodeIP`. */
export interface MachineKubeletNodeIPSection extends Section {
  readonly validSubnets?: Field<List<string>>;
}

/** At `machine.network`. */
export interface MachineNetworkSection extends Section {
  /** A static hostname. */
  readonly hostname?: Field<string>;
  /** The links to configure. Items are matched by `interface`, else `deviceSelector`. */
  readonly interfaces?: Field<List<MachineNetworkInterfacesSection>>;
  /** The addresses of the DNS servers. */
  readonly nameservers?: Field<List<string>>;
  /** Since Talos v1.9. */
  readonly searchDomains?: Field<List<string>>;
  /** More lines for /etc/hosts. */
  readonly extraHostEntries?: Field<List<MachineNetworkExtraHostEntriesSection>>;
  /** The WireGuard mesh between the nodes. */
  readonly kubespan?: MachineNetworkKubespanSection | null;
  /** Since Talos v1.1. */
  readonly disableSearchDomain?: Field<boolean>;
}

/** At `machine.network.interfaces`. */
export interface MachineNetworkInterfacesSection extends Section {
  /** The link's name. Give this or `deviceSelector`. */
  readonly interface?: Field<string>;
  /** Picks the link by its hardware. Give this or `interface`. Since Talos v1.1. */
  readonly deviceSelector?: MachineNetworkInterfacesDeviceSelectorSection | null;
  /** Static addresses, each with its prefix length. */
  readonly addresses?: Field<List<string>>;
  readonly cidr?: Field<string>;
  readonly routes?: Field<List<MachineNetworkInterfacesRoutesSection>>;
  readonly bond?: MachineNetworkInterfacesBondSection | null;
  /** Since Talos v1.2. */
  readonly bridge?: MachineNetworkInterfacesBridgeSection | null;
  /** Since Talos v1.9. */
  readonly bridgePort?: MachineNetworkInterfacesBridgePortSection | null;
  /** Items are matched by `vlanId`. */
  readonly vlans?: Field<List<MachineNetworkInterfacesVlansSection>>;
  readonly mtu?: Field<number | bigint>;
  /** Runs a DHCP client on this link. */
  readonly dhcp?: Field<boolean>;
  readonly ignore?: Field<boolean>;
  readonly dummy?: Field<boolean>;
  readonly dhcpOptions?: MachineNetworkInterfacesDhcpOptionsSection | null;
  readonly wireguard?: MachineNetworkInterfacesWireguardSection | null;
  /** An address that the control planes share. One holds it at a time. */
  readonly vip?: MachineNetworkInterfacesVipSection | null;
}

/** At `machine.network.interfaces.deviceSelector`. */
export interface MachineNetworkInterfacesDeviceSelectorSection extends Section {
  readonly busPath?: Field<string>;
  readonly hardwareAddr?: Field<string>;
  /** Since Talos v1.9. */
  readonly permanentAddr?: Field<string>;
  readonly pciID?: Field<string>;
  readonly driver?: Field<string>;
  /** Since Talos v1.7. */
  readonly physical?: Field<boolean>;
}

/** At `machine.network.interfaces.routes`. */
export interface MachineNetworkInterfacesRoutesSection extends Section {
  readonly network?: Field<string>;
  readonly gateway?: Field<string>;
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  /** Since Talos v1.3. */
  readonly mtu?: Field<number>;
}

/** At `machine.network.interfaces.bond`. */
export interface MachineNetworkInterfacesBondSection extends Section {
  readonly interfaces?: Field<List<string>>;
  /** Since Talos v1.4. */
  readonly deviceSelectors?: Field<List<MachineNetworkInterfacesBondDeviceSelectorsSection>>;
  readonly arpIPTarget?: Field<List<string>>;
  readonly mode?: Field<string>;
  readonly xmitHashPolicy?: Field<string>;
  readonly lacpRate?: Field<string>;
  readonly adActorSystem?: Field<string>;
  readonly arpValidate?: Field<string>;
  readonly arpAllTargets?: Field<string>;
  readonly primary?: Field<string>;
  readonly primaryReselect?: Field<string>;
  readonly failOverMac?: Field<string>;
  readonly adSelect?: Field<string>;
  readonly miimon?: Field<number>;
  readonly updelay?: Field<number>;
  readonly downdelay?: Field<number>;
  readonly arpInterval?: Field<number>;
  readonly resendIgmp?: Field<number>;
  readonly minLinks?: Field<number>;
  readonly lpInterval?: Field<number>;
  readonly packetsPerSlave?: Field<number>;
  readonly numPeerNotif?: Field<number>;
  readonly tlbDynamicLb?: Field<number>;
  readonly allSlavesActive?: Field<number>;
  readonly useCarrier?: Field<boolean>;
  readonly adActorSysPrio?: Field<number>;
  readonly adUserPortKey?: Field<number>;
  readonly peerNotifyDelay?: Field<number>;
}

/** At `machine.network.interfaces.bond.deviceSelectors`. */
export interface MachineNetworkInterfacesBondDeviceSelectorsSection extends Section {
  readonly busPath?: Field<string>;
  readonly hardwareAddr?: Field<string>;
  /** Since Talos v1.9. */
  readonly permanentAddr?: Field<string>;
  readonly pciID?: Field<string>;
  readonly driver?: Field<string>;
  /** Since Talos v1.7. */
  readonly physical?: Field<boolean>;
}

/** At `machine.network.interfaces.bridge`. */
export interface MachineNetworkInterfacesBridgeSection extends Section {
  readonly interfaces?: Field<List<string>>;
  readonly stp?: MachineNetworkInterfacesBridgeStpSection | null;
  /** Since Talos v1.8. */
  readonly vlan?: MachineNetworkInterfacesBridgeVlanSection | null;
}

/** At `machine.network.interfaces.bridge.stp`. */
export interface MachineNetworkInterfacesBridgeStpSection extends Section {
  readonly enabled?: Field<boolean>;
}

/** At `machine.network.interfaces.bridge.vlan`. */
export interface MachineNetworkInterfacesBridgeVlanSection extends Section {
  readonly vlanFiltering?: Field<boolean>;
}

/** At `machine.network.interfaces.bridgePort`. */
export interface MachineNetworkInterfacesBridgePortSection extends Section {
  readonly master?: Field<string>;
}

/** At `machine.network.interfaces.vlans`. */
export interface MachineNetworkInterfacesVlansSection extends Section {
  readonly addresses?: Field<List<string>>;
  readonly cidr?: Field<string>;
  readonly routes?: Field<List<MachineNetworkInterfacesVlansRoutesSection>>;
  readonly dhcp?: Field<boolean>;
  readonly vlanId?: Field<number>;
  readonly mtu?: Field<number>;
  readonly vip?: MachineNetworkInterfacesVlansVipSection | null;
  /** Since Talos v1.2. */
  readonly dhcpOptions?: MachineNetworkInterfacesVlansDhcpOptionsSection | null;
}

/** At `machine.network.interfaces.vlans.routes`. */
export interface MachineNetworkInterfacesVlansRoutesSection extends Section {
  readonly network?: Field<string>;
  readonly gateway?: Field<string>;
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  /** Since Talos v1.3. */
  readonly mtu?: Field<number>;
}

/** At `machine.network.interfaces.vlans.vip`. */
export interface MachineNetworkInterfacesVlansVipSection extends Section {
  readonly ip?: Field<string>;
  readonly equinixMetal?: MachineNetworkInterfacesVlansVipEquinixMetalSection | null;
  readonly hcloud?: MachineNetworkInterfacesVlansVipHcloudSection | null;
}

/** At `machine.network.interfaces.vlans.vip.equinixMetal`. */
export interface MachineNetworkInterfacesVlansVipEquinixMetalSection extends Section {
  /** Secret. */
  readonly apiToken?: Field<string>;
}

/** At `machine.network.interfaces.vlans.vip.hcloud`. */
export interface MachineNetworkInterfacesVlansVipHcloudSection extends Section {
  /** Secret. */
  readonly apiToken?: Field<string>;
}

/** At `machine.network.interfaces.vlans.dhcpOptions`. */
export interface MachineNetworkInterfacesVlansDhcpOptionsSection extends Section {
  readonly routeMetric?: Field<number>;
  readonly ipv4?: Field<boolean>;
  readonly ipv6?: Field<boolean>;
  readonly duidv6?: Field<string>;
}

/** At `machine.network.interfaces.dhcpOptions`. */
export interface MachineNetworkInterfacesDhcpOptionsSection extends Section {
  readonly routeMetric?: Field<number>;
  readonly ipv4?: Field<boolean>;
  readonly ipv6?: Field<boolean>;
  readonly duidv6?: Field<string>;
}

/** At `machine.network.interfaces.wireguard`. */
export interface MachineNetworkInterfacesWireguardSection extends Section {
  /** Secret. */
  readonly privateKey?: Field<string>;
  readonly listenPort?: Field<number | bigint>;
  readonly firewallMark?: Field<number | bigint>;
  readonly peers?: Field<List<MachineNetworkInterfacesWireguardPeersSection>>;
}

/** At `machine.network.interfaces.wireguard.peers`. */
export interface MachineNetworkInterfacesWireguardPeersSection extends Section {
  readonly publicKey?: Field<string>;
  readonly endpoint?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly persistentKeepaliveInterval?: Field<string>;
  readonly allowedIPs?: Field<List<string>>;
}

/** At `machine.network.interfaces.vip`. */
export interface MachineNetworkInterfacesVipSection extends Section {
  readonly ip?: Field<string>;
  readonly equinixMetal?: MachineNetworkInterfacesVipEquinixMetalSection | null;
  readonly hcloud?: MachineNetworkInterfacesVipHcloudSection | null;
}

/** At `machine.network.interfaces.vip.equinixMetal`. */
export interface MachineNetworkInterfacesVipEquinixMetalSection extends Section {
  /** Secret. */
  readonly apiToken?: Field<string>;
}

/** At `machine.network.interfaces.vip.hcloud`. */
export interface MachineNetworkInterfacesVipHcloudSection extends Section {
  /** Secret. */
  readonly apiToken?: Field<string>;
}

/** At `machine.network.extraHostEntries`. */
export interface MachineNetworkExtraHostEntriesSection extends Section {
  readonly ip?: Field<string>;
  readonly aliases?: Field<List<string>>;
}

/** At `machine.network.kubespan`. */
export interface MachineNetworkKubespanSection extends Section {
  readonly enabled?: Field<boolean>;
  /** Since Talos v1.2. */
  readonly advertiseKubernetesNetworks?: Field<boolean>;
  readonly allowDownPeerBypass?: Field<boolean>;
  /** Since Talos v1.6. */
  readonly harvestExtraEndpoints?: Field<boolean>;
  /** Since Talos v1.3. */
  readonly mtu?: Field<number>;
  /** Since Talos v1.3. */
  readonly filters?: MachineNetworkKubespanFiltersSection | null;
}

/** At `machine.network.kubespan.filters`. */
export interface MachineNetworkKubespanFiltersSection extends Section {
  readonly endpoints?: Field<List<string>>;
  /** Since Talos v1.12.4. */
  readonly excludeAdvertisedNetworks?: Field<List<string>>;
}

/** At `machine.disks`. */
export interface MachineDisksSection extends Section {
  readonly device?: Field<string>;
  readonly partitions?: Field<List<MachineDisksPartitionsSection>>;
}

/** At `machine.disks.partitions`. */
export interface MachineDisksPartitionsSection extends Section {
  readonly size?: Field<number | string>;
  readonly mountpoint?: Field<string>;
}

/** At `machine.install`. */
export interface MachineInstallSection extends Section {
  /** The disk to install to, such as `/dev/sda`. */
  readonly disk?: Field<string>;
  /** Picks the disk by its properties. It wins over `disk`. */
  readonly diskSelector?: MachineInstallDiskSelectorSection | null;
  /** More kernel arguments. They take effect at an install or an upgrade. */
  readonly extraKernelArgs?: Field<List<string>>;
  /** The installer image. */
  readonly image?: Field<string>;
  readonly extensions?: Field<List<MachineInstallExtensionsSection>>;
  readonly bootloader?: Field<boolean>;
  /** Wipes the disk before the install. */
  readonly wipe?: Field<boolean>;
  readonly legacyBIOSSupport?: Field<boolean>;
  /** Since Talos v1.12. */
  readonly grubUseUKICmdline?: Field<boolean>;
}

/** At `machine.install.diskSelector`. */
export interface MachineInstallDiskSelectorSection extends Section {
  readonly size?: Field<string>;
  readonly name?: Field<string>;
  readonly model?: Field<string>;
  readonly serial?: Field<string>;
  readonly modalias?: Field<string>;
  readonly uuid?: Field<string>;
  readonly wwid?: Field<string>;
  readonly type?: Field<string>;
  readonly busPath?: Field<string>;
}

/** At `machine.install.extensions`. */
export interface MachineInstallExtensionsSection extends Section {
  readonly image?: Field<string>;
}

/** At `machine.files`. */
export interface MachineFilesSection extends Section {
  readonly content?: Field<string>;
  /** A file mode, such as `0o644`. */
  readonly permissions?: Field<number>;
  readonly path?: Field<string>;
  readonly op?: Field<string>;
}

/** At `machine.time`. */
export interface MachineTimeSection extends Section {
  readonly disabled?: Field<boolean>;
  readonly servers?: Field<List<string>>;
  /** A duration, such as `1m30s`. */
  readonly bootTimeout?: Field<string>;
}

/** At `machine.registries`. */
export interface MachineRegistriesSection extends Section {
  readonly mirrors?: Field<Dictionary<MachineRegistriesMirrorsSection>>;
  readonly config?: Field<Dictionary<MachineRegistriesConfigSection>>;
}

/** At `machine.registries.mirrors`. */
export interface MachineRegistriesMirrorsSection extends Section {
  readonly endpoints?: Field<List<string>>;
  /** Since Talos v1.3. */
  readonly overridePath?: Field<boolean>;
  /** Since Talos v1.9. */
  readonly skipFallback?: Field<boolean>;
}

/** At `machine.registries.config`. */
export interface MachineRegistriesConfigSection extends Section {
  readonly tls?: MachineRegistriesConfigTlsSection | null;
  readonly auth?: MachineRegistriesConfigAuthSection | null;
}

/** At `machine.registries.config.tls`. */
export interface MachineRegistriesConfigTlsSection extends Section {
  readonly clientIdentity?: MachineRegistriesConfigTlsClientIdentitySection | null;
  /** Base64. */
  readonly ca?: Field<string>;
  readonly insecureSkipVerify?: Field<boolean>;
}

/** At `machine.registries.config.tls.clientIdentity`. */
export interface MachineRegistriesConfigTlsClientIdentitySection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
  /** Base64. Secret. */
  readonly key?: Field<string>;
}

/** At `machine.registries.config.auth`. */
export interface MachineRegistriesConfigAuthSection extends Section {
  readonly username?: Field<string>;
  /** Secret. */
  readonly password?: Field<string>;
  /** Secret. */
  readonly auth?: Field<string>;
  /** Secret. */
  readonly identityToken?: Field<string>;
}

/** At `machine.systemDiskEncryption`. */
export interface MachineSystemDiskEncryptionSection extends Section {
  readonly state?: MachineSystemDiskEncryptionStateSection | null;
  readonly ephemeral?: MachineSystemDiskEncryptionEphemeralSection | null;
}

/** At `machine.systemDiskEncryption.state`. */
export interface MachineSystemDiskEncryptionStateSection extends Section {
  readonly provider?: Field<string>;
  readonly keys?: Field<List<MachineSystemDiskEncryptionStateKeysSection>>;
  readonly cipher?: Field<string>;
  readonly keySize?: Field<number | bigint>;
  readonly blockSize?: Field<number | bigint>;
  readonly options?: Field<List<string>>;
}

/** At `machine.systemDiskEncryption.state.keys`. */
export interface MachineSystemDiskEncryptionStateKeysSection extends Section {
  readonly static?: MachineSystemDiskEncryptionStateKeysStaticSection | null;
  readonly nodeID?: Section | null;
  /** Since Talos v1.5. */
  readonly kms?: MachineSystemDiskEncryptionStateKeysKmsSection | null;
  readonly slot?: Field<number | bigint>;
  /** Since Talos v1.5. */
  readonly tpm?: MachineSystemDiskEncryptionStateKeysTpmSection | null;
}

/** At `machine.systemDiskEncryption.state.keys.static`. */
export interface MachineSystemDiskEncryptionStateKeysStaticSection extends Section {
  /** Secret. */
  readonly passphrase?: Field<string>;
}

/** At `machine.systemDiskEncryption.state.keys.kms`. */
export interface MachineSystemDiskEncryptionStateKeysKmsSection extends Section {
  readonly endpoint?: Field<string>;
}

/** At `machine.systemDiskEncryption.state.keys.tpm`. */
export interface MachineSystemDiskEncryptionStateKeysTpmSection extends Section {
  /** Since Talos v1.7.6. */
  readonly checkSecurebootStatusOnEnroll?: Field<boolean>;
}

/** At `machine.systemDiskEncryption.ephemeral`. */
export interface MachineSystemDiskEncryptionEphemeralSection extends Section {
  readonly provider?: Field<string>;
  readonly keys?: Field<List<MachineSystemDiskEncryptionEphemeralKeysSection>>;
  readonly cipher?: Field<string>;
  readonly keySize?: Field<number | bigint>;
  readonly blockSize?: Field<number | bigint>;
  readonly options?: Field<List<string>>;
}

/** At `machine.systemDiskEncryption.ephemeral.keys`. */
export interface MachineSystemDiskEncryptionEphemeralKeysSection extends Section {
  readonly static?: MachineSystemDiskEncryptionEphemeralKeysStaticSection | null;
  readonly nodeID?: Section | null;
  /** Since Talos v1.5. */
  readonly kms?: MachineSystemDiskEncryptionEphemeralKeysKmsSection | null;
  readonly slot?: Field<number | bigint>;
  /** Since Talos v1.5. */
  readonly tpm?: MachineSystemDiskEncryptionEphemeralKeysTpmSection | null;
}

/** At `machine.systemDiskEncryption.ephemeral.keys.static`. */
export interface MachineSystemDiskEncryptionEphemeralKeysStaticSection extends Section {
  /** Secret. */
  readonly passphrase?: Field<string>;
}

/** At `machine.systemDiskEncryption.ephemeral.keys.kms`. */
export interface MachineSystemDiskEncryptionEphemeralKeysKmsSection extends Section {
  readonly endpoint?: Field<string>;
}

/** At `machine.systemDiskEncryption.ephemeral.keys.tpm`. */
export interface MachineSystemDiskEncryptionEphemeralKeysTpmSection extends Section {
  /** Since Talos v1.7.6. */
  readonly checkSecurebootStatusOnEnroll?: Field<boolean>;
}

/** At `machine.features`. */
export interface MachineFeaturesSection extends Section {
  readonly rbac?: Field<boolean>;
  /** Since Talos v1.2. */
  readonly stableHostname?: Field<boolean>;
  /** Since Talos v1.2. */
  readonly kubernetesTalosAPIAccess?: MachineFeaturesKubernetesTalosAPIAccessSection | null;
  /** Since Talos v1.3. */
  readonly apidCheckExtKeyUsage?: Field<boolean>;
  /** Since Talos v1.5. */
  readonly diskQuotaSupport?: Field<boolean>;
  /** Since Talos v1.5. */
  readonly kubePrism?: MachineFeaturesKubePrismSection | null;
  /** Since Talos v1.7. */
  readonly hostDNS?: MachineFeaturesHostDNSSection | null;
  /** Since Talos v1.9. */
  readonly imageCache?: MachineFeaturesImageCacheSection | null;
  /** Since Talos v1.9. */
  readonly nodeAddressSortAlgorithm?: Field<string>;
}

/** At `machine.features.kubernetesTalosAPIAccess`. */
export interface MachineFeaturesKubernetesTalosAPIAccessSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly allowedRoles?: Field<List<string>>;
  readonly allowedKubernetesNamespaces?: Field<List<string>>;
}

/** At `machine.features.kubePrism`. */
export interface MachineFeaturesKubePrismSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly port?: Field<number | bigint>;
}

/** At `machine.features.hostDNS`. */
export interface MachineFeaturesHostDNSSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly forwardKubeDNSToHost?: Field<boolean>;
  readonly resolveMemberNames?: Field<boolean>;
}

/** At `machine.features.imageCache`. */
export interface MachineFeaturesImageCacheSection extends Section {
  readonly localEnabled?: Field<boolean>;
}

/** At `machine.udev`. */
export interface MachineUdevSection extends Section {
  readonly rules?: Field<List<string>>;
}

/** At `machine.logging`. */
export interface MachineLoggingSection extends Section {
  readonly destinations?: Field<List<MachineLoggingDestinationsSection>>;
}

/** At `machine.logging.destinations`. */
export interface MachineLoggingDestinationsSection extends Section {
  /** A URL. */
  readonly endpoint?: Field<string>;
  readonly format?: Field<string>;
  /** Since Talos v1.7. */
  readonly extraTags?: Field<Dictionary<Text>>;
}

/** At `machine.kernel`. */
export interface MachineKernelSection extends Section {
  readonly modules?: Field<List<MachineKernelModulesSection>>;
}

/** At `machine.kernel.modules`. */
export interface MachineKernelModulesSection extends Section {
  readonly name?: Field<string>;
  /** Since Talos v1.3. */
  readonly parameters?: Field<List<string>>;
}

/** At `machine.seccompProfiles`. */
export interface MachineSeccompProfilesSection extends Section {
  readonly name?: Field<string>;
  readonly value?: Field<FreeForm>;
}

/** At `cluster`. */
export interface ClusterSection extends Section {
  /** The cluster's identity for discovery. */
  readonly id?: Field<string>;
  /** The key that encrypts what the nodes tell the discovery service. Secret. */
  readonly secret?: Field<string>;
  /** The Kubernetes API's URL and port. */
  readonly controlPlane?: ClusterControlPlaneSection | null;
  /** The cluster's name. */
  readonly clusterName?: Field<string>;
  /** The CNI, the DNS domain, and the subnets of pods and Services. */
  readonly network?: ClusterNetworkSection | null;
  /** The bootstrap token with which a kubelet joins. Secret. */
  readonly token?: Field<string>;
  /** Secret. */
  readonly aescbcEncryptionSecret?: Field<string>;
  /** Secret. Since Talos v1.3. */
  readonly secretboxEncryptionSecret?: Field<string>;
  /** Kubernetes' CA. Only control planes have its key. */
  readonly ca?: ClusterCaSection | null;
  /** More CAs that Kubernetes trusts, as during a rotation. Since Talos v1.7. */
  readonly acceptedCAs?: Field<List<ClusterAcceptedCAsSection>>;
  /** The CA of the API server's front proxy. */
  readonly aggregatorCA?: ClusterAggregatorCASection | null;
  /** The key that signs service account tokens. */
  readonly serviceAccount?: ClusterServiceAccountSection | null;
  /** The settings of kube-apiserver. */
  readonly apiServer?: ClusterApiServerSection | null;
  /** The settings of kube-controller-manager. */
  readonly controllerManager?: ClusterControllerManagerSection | null;
  /** The settings of kube-proxy. */
  readonly proxy?: ClusterProxySection | null;
  /** The settings of kube-scheduler. */
  readonly scheduler?: ClusterSchedulerSection | null;
  /** How the nodes find each other. */
  readonly discovery?: ClusterDiscoverySection | null;
  /** The settings of etcd. Control planes only. */
  readonly etcd?: ClusterEtcdSection | null;
  /** The settings of CoreDNS. */
  readonly coreDNS?: ClusterCoreDNSSection | null;
  /** Leaves the set-up of each Node to a cloud controller manager. */
  readonly externalCloudProvider?: ClusterExternalCloudProviderSection | null;
  /** URLs of manifests to apply at bootstrap. */
  readonly extraManifests?: Field<List<string>>;
  /** HTTP headers for the requests of `extraManifests`. */
  readonly extraManifestHeaders?: Field<Dictionary<Text>>;
  /** Manifests to apply at bootstrap, as text. */
  readonly inlineManifests?: Field<List<ClusterInlineManifestsSection>>;
  /** The lifetime of an admin kubeconfig's certificate. */
  readonly adminKubeconfig?: ClusterAdminKubeconfigSection | null;
  /** The earlier name of `allowSchedulingOnControlPlanes`. */
  readonly allowSchedulingOnMasters?: Field<boolean>;
  /** Lets ordinary pods run on control planes. Since Talos v1.2. */
  readonly allowSchedulingOnControlPlanes?: Field<boolean>;
}

/** At `cluster.controlPlane`. */
export interface ClusterControlPlaneSection extends Section {
  /** A URL. */
  readonly endpoint?: Field<string>;
  readonly localAPIServerPort?: Field<number | bigint>;
}

/** At `cluster.network`. */
export interface ClusterNetworkSection extends Section {
  readonly cni?: ClusterNetworkCniSection | null;
  readonly dnsDomain?: Field<string>;
  /** A patch replaces it whole. */
  readonly podSubnets?: Field<List<string>>;
  /** A patch replaces it whole. */
  readonly serviceSubnets?: Field<List<string>>;
}

/** At `cluster.network.cni`. */
export interface ClusterNetworkCniSection extends Section {
  readonly name?: Field<string>;
  readonly urls?: Field<List<string>>;
  /** Since Talos v1.6. */
  readonly flannel?: ClusterNetworkCniFlannelSection | null;
}

/** At `cluster.network.cni.flannel`. */
export interface ClusterNetworkCniFlannelSection extends Section {
  readonly extraArgs?: Field<List<string>>;
  /** Since Talos v1.13. */
  readonly kubeNetworkPoliciesEnabled?: Field<boolean>;
}

/** At `cluster.ca`. */
export interface ClusterCaSection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
  /** Base64. Secret. */
  readonly key?: Field<string>;
}

/** At `cluster.acceptedCAs`. */
export interface ClusterAcceptedCAsSection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
}

/** At `cluster.aggregatorCA`. */
export interface ClusterAggregatorCASection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
  /** Base64. Secret. */
  readonly key?: Field<string>;
}

/** At `cluster.serviceAccount`. */
export interface ClusterServiceAccountSection extends Section {
  /** Base64. Secret. */
  readonly key?: Field<string>;
}

/** At `cluster.apiServer`. */
export interface ClusterApiServerSection extends Section {
  readonly image?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly extraVolumes?: Field<List<ClusterApiServerExtraVolumesSection>>;
  readonly env?: Field<Dictionary<Text>>;
  readonly certSANs?: Field<List<string>>;
  readonly disablePodSecurityPolicy?: Field<boolean>;
  /** Items are matched by `name`. */
  readonly admissionControl?: Field<List<ClusterApiServerAdmissionControlSection>>;
  /** A patch replaces it whole. Since Talos v1.3. */
  readonly auditPolicy?: Field<FreeForm>;
  /** Since Talos v1.5. */
  readonly resources?: ClusterApiServerResourcesSection | null;
  /** Since Talos v1.9. */
  readonly authorizationConfig?: Field<List<ClusterApiServerAuthorizationConfigSection>>;
}

/** At `cluster.apiServer.extraVolumes`. */
export interface ClusterApiServerExtraVolumesSection extends Section {
  readonly hostPath?: Field<string>;
  readonly mountPath?: Field<string>;
  readonly readonly?: Field<boolean>;
}

/** At `cluster.apiServer.admissionControl`. */
export interface ClusterApiServerAdmissionControlSection extends Section {
  readonly name?: Field<string>;
  readonly configuration?: Field<FreeForm>;
}

/** At `cluster.apiServer.resources`. */
export interface ClusterApiServerResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** At `cluster.apiServer.authorizationConfig`. */
export interface ClusterApiServerAuthorizationConfigSection extends Section {
  readonly type?: Field<string>;
  readonly name?: Field<string>;
  readonly webhook?: Field<FreeForm>;
}

/** At `cluster.controllerManager`. */
export interface ClusterControllerManagerSection extends Section {
  readonly image?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly extraVolumes?: Field<List<ClusterControllerManagerExtraVolumesSection>>;
  readonly env?: Field<Dictionary<Text>>;
  /** Since Talos v1.5. */
  readonly resources?: ClusterControllerManagerResourcesSection | null;
}

/** At `cluster.controllerManager.extraVolumes`. */
export interface ClusterControllerManagerExtraVolumesSection extends Section {
  readonly hostPath?: Field<string>;
  readonly mountPath?: Field<string>;
  readonly readonly?: Field<boolean>;
}

/** At `cluster.controllerManager.resources`. */
export interface ClusterControllerManagerResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** At `cluster.proxy`. */
export interface ClusterProxySection extends Section {
  readonly disabled?: Field<boolean>;
  readonly image?: Field<string>;
  readonly mode?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
}

/** At `cluster.scheduler`. */
export interface ClusterSchedulerSection extends Section {
  readonly image?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly extraVolumes?: Field<List<ClusterSchedulerExtraVolumesSection>>;
  readonly env?: Field<Dictionary<Text>>;
  /** Since Talos v1.5. */
  readonly resources?: ClusterSchedulerResourcesSection | null;
  /** Since Talos v1.6. */
  readonly config?: Field<FreeForm>;
}

/** At `cluster.scheduler.extraVolumes`. */
export interface ClusterSchedulerExtraVolumesSection extends Section {
  readonly hostPath?: Field<string>;
  readonly mountPath?: Field<string>;
  readonly readonly?: Field<boolean>;
}

/** At `cluster.scheduler.resources`. */
export interface ClusterSchedulerResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** At `cluster.discovery`. */
export interface ClusterDiscoverySection extends Section {
  readonly enabled?: Field<boolean>;
  readonly registries?: ClusterDiscoveryRegistriesSection | null;
}

/** At `cluster.discovery.registries`. */
export interface ClusterDiscoveryRegistriesSection extends Section {
  readonly kubernetes?: ClusterDiscoveryRegistriesKubernetesSection | null;
  readonly service?: ClusterDiscoveryRegistriesServiceSection | null;
}

/** At `cluster.discovery.registries.kubernetes`. */
export interface ClusterDiscoveryRegistriesKubernetesSection extends Section {
  readonly disabled?: Field<boolean>;
}

/** At `cluster.discovery.registries.service`. */
export interface ClusterDiscoveryRegistriesServiceSection extends Section {
  readonly disabled?: Field<boolean>;
  readonly endpoint?: Field<string>;
}

/** At `cluster.etcd`. */
export interface ClusterEtcdSection extends Section {
  readonly image?: Field<string>;
  readonly ca?: ClusterEtcdCaSection | null;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly subnet?: Field<string>;
  /** Since Talos v1.2. */
  readonly advertisedSubnets?: Field<List<string>>;
  /** Since Talos v1.2. */
  readonly listenSubnets?: Field<List<string>>;
}

/** At `cluster.etcd.ca`. */
export interface ClusterEtcdCaSection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
  /** Base64. Secret. */
  readonly key?: Field<string>;
}

/** At `cluster.coreDNS`. */
export interface ClusterCoreDNSSection extends Section {
  readonly disabled?: Field<boolean>;
  readonly image?: Field<string>;
}

/** At `cluster.externalCloudProvider`. */
export interface ClusterExternalCloudProviderSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly manifests?: Field<List<string>>;
}

/** At `cluster.inlineManifests`. */
export interface ClusterInlineManifestsSection extends Section {
  readonly name?: Field<string>;
  readonly contents?: Field<string>;
}

/** At `cluster.adminKubeconfig`. */
export interface ClusterAdminKubeconfigSection extends Section {
  /** A duration, such as `1m30s`. */
  readonly certLifetime?: Field<string>;
}

/** Changes to the OCI runtime spec of every pod's containers. Since Talos v1.14. */
export interface CRIBaseRuntimeSpecConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "CRIBaseRuntimeSpecConfig";
  /** A patch replaces it whole. */
  readonly overrides?: Field<FreeForm>;
}

/** A part of containerd's configuration, in TOML. Since Talos v1.14. */
export interface CRICustomizationConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "CRICustomizationConfig";
  readonly name: string;
  readonly content?: Field<string>;
}

/** A container that Talos runs itself, outside Kubernetes. Since Talos v1.14. */
export interface ContainerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ContainerConfig";
  readonly name: string;
  /** The container image. */
  readonly image?: Field<string>;
  readonly entrypoint?: Field<List<string>>;
  readonly args?: Field<List<string>>;
  readonly workingDir?: Field<string>;
  readonly runAs?: ContainerRunAsSection | null;
  readonly environment?: Field<List<string>>;
  readonly mounts?: Field<List<ContainerMountsSection>>;
  readonly security?: ContainerSecuritySection | null;
  readonly network?: ContainerNetworkSection | null;
  /** Settings for CPU and memory. */
  readonly resources?: ContainerResourcesSection | null;
  readonly dependsOn?: ContainerDependsOnSection | null;
}

/** At `ContainerConfig.runAs`. */
export interface ContainerRunAsSection extends Section {
  readonly uid?: Field<number>;
  readonly gid?: Field<number>;
}

/** At `ContainerConfig.mounts`. */
export interface ContainerMountsSection extends Section {
  readonly userVolume?: ContainerMountsUserVolumeSection | null;
  readonly tmpfs?: ContainerMountsTmpfsSection | null;
  readonly hostPath?: ContainerMountsHostPathSection | null;
}

/** At `ContainerConfig.mounts.userVolume`. */
export interface ContainerMountsUserVolumeSection extends Section {
  readonly name?: Field<string>;
  readonly destination?: Field<string>;
  readonly options?: Field<List<string>>;
}

/** At `ContainerConfig.mounts.tmpfs`. */
export interface ContainerMountsTmpfsSection extends Section {
  readonly destination?: Field<string>;
  readonly size?: Field<string>;
  readonly options?: Field<List<string>>;
}

/** At `ContainerConfig.mounts.hostPath`. */
export interface ContainerMountsHostPathSection extends Section {
  readonly source?: Field<string>;
  readonly destination?: Field<string>;
  readonly options?: Field<List<string>>;
}

/** At `ContainerConfig.security`. */
export interface ContainerSecuritySection extends Section {
  readonly profile?: Field<string>;
  readonly capabilities?: ContainerSecurityCapabilitiesSection | null;
}

/** At `ContainerConfig.security.capabilities`. */
export interface ContainerSecurityCapabilitiesSection extends Section {
  readonly add?: Field<List<string>>;
  readonly drop?: Field<List<string>>;
}

/** At `ContainerConfig.network`. */
export interface ContainerNetworkSection extends Section {
  readonly mode?: Field<string>;
}

/** At `ContainerConfig.resources`. */
export interface ContainerResourcesSection extends Section {
  readonly limits?: ContainerResourcesLimitsSection | null;
}

/** At `ContainerConfig.resources.limits`. */
export interface ContainerResourcesLimitsSection extends Section {
  readonly cpu?: Field<string>;
  readonly memory?: Field<string>;
}

/** At `ContainerConfig.dependsOn`. */
export interface ContainerDependsOnSection extends Section {
  readonly paths?: Field<List<string>>;
  readonly networks?: Field<List<string>>;
  readonly time?: Field<boolean>;
  readonly containers?: Field<List<string>>;
}

/** Files and environment variables for a system extension's service. Since Talos v1.7. */
export interface ExtensionServiceConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ExtensionServiceConfig";
  readonly name: string;
  /** Items are matched by `mountPath`. */
  readonly configFiles?: Field<List<ExtensionServiceConfigFilesSection>>;
  readonly environment?: Field<List<string>>;
}

/** At `ExtensionServiceConfig.configFiles`. */
export interface ExtensionServiceConfigFilesSection extends Section {
  readonly content?: Field<string>;
  readonly mountPath?: Field<string>;
}

/** The machine's own cache of container images. Since Talos v1.14. */
export interface ImageCacheConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ImageCacheConfig";
  readonly local?: ImageCacheLocalSection | null;
}

/** At `ImageCacheConfig.local`. */
export interface ImageCacheLocalSection extends Section {
  readonly enabled?: Field<boolean>;
}

/** Which images must be signed, and by whom. Since Talos v1.13. */
export interface ImageVerificationConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ImageVerificationConfig";
  /** Items are matched by `image`. */
  readonly rules?: Field<List<ImageVerificationRulesSection>>;
}

/** At `ImageVerificationConfig.rules`. */
export interface ImageVerificationRulesSection extends Section {
  readonly image?: Field<string>;
  readonly skip?: Field<boolean>;
  readonly deny?: Field<boolean>;
  readonly keyless?: ImageVerificationRulesKeylessSection | null;
  readonly publicKey?: ImageVerificationRulesPublicKeySection | null;
}

/** At `ImageVerificationConfig.rules.keyless`. */
export interface ImageVerificationRulesKeylessSection extends Section {
  readonly issuer?: Field<string>;
  readonly subject?: Field<string>;
  readonly subjectRegex?: Field<string>;
}

/** At `ImageVerificationConfig.rules.publicKey`. */
export interface ImageVerificationRulesPublicKeySection extends Section {
  readonly certificate?: Field<string>;
}

/** Credentials for the registry that `name` gives. Since Talos v1.12. */
export interface RegistryAuthConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RegistryAuthConfig";
  readonly name: string;
  readonly username?: Field<string>;
  /** Secret. */
  readonly password?: Field<string>;
  /** Secret. */
  readonly auth?: Field<string>;
  /** Secret. */
  readonly identityToken?: Field<string>;
}

/** Mirrors of the registry that `name` gives. Since Talos v1.12. */
export interface RegistryMirrorConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RegistryMirrorConfig";
  readonly name: string;
  readonly endpoints?: Field<List<RegistryMirrorEndpointsSection>>;
  readonly skipFallback?: Field<boolean>;
}

/** At `RegistryMirrorConfig.endpoints`. */
export interface RegistryMirrorEndpointsSection extends Section {
  /** A URL. */
  readonly url?: Field<string>;
  readonly overridePath?: Field<boolean>;
}

/** TLS settings for the registry that `name` gives. Since Talos v1.12. */
export interface RegistryTLSConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RegistryTLSConfig";
  readonly name: string;
  readonly clientIdentity?: RegistryTLSClientIdentitySection | null;
  readonly ca?: Field<string>;
  readonly insecureSkipVerify?: Field<boolean>;
}

/** At `RegistryTLSConfig.clientIdentity`. */
export interface RegistryTLSClientIdentitySection extends Section {
  readonly cert?: Field<string>;
  /** Secret. */
  readonly key?: Field<string>;
}

/** The cluster's id and secret for discovery. Since Talos v1.14. */
export interface DiscoveryIdentityConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DiscoveryIdentityConfig";
  readonly clusterID?: Field<string>;
  /** Secret. */
  readonly clusterSecret?: Field<string>;
}

/** A discovery service, through which the nodes find each other. Since Talos v1.14. */
export interface DiscoveryServiceConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DiscoveryServiceConfig";
  readonly name: string;
  /** A URL. */
  readonly endpoint?: Field<string>;
}

/** Kubernetes' CA, and the others that it trusts. Since Talos v1.14. */
export interface KubeAPIServerCAConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAPIServerCAConfig";
  readonly issuingCA?: KubeAPIServerCAIssuingCASection | null;
  readonly acceptedCAs?: Field<List<string>>;
}

/** At `KubeAPIServerCAConfig.issuingCA`. */
export interface KubeAPIServerCAIssuingCASection extends Section {
  readonly cert?: Field<string>;
  /** Secret. */
  readonly key?: Field<string>;
}

/** The settings of kube-apiserver. Since Talos v1.14. */
export interface KubeAPIServerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAPIServerConfig";
  /** The container image. */
  readonly image?: Field<string>;
  /** More command-line flags. */
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly env?: Field<Dictionary<Text>>;
  /** Settings for CPU and memory. */
  readonly resources?: KubeAPIServerResourcesSection | null;
  readonly apiPort?: Field<number | bigint>;
  readonly certExtraSANs?: Field<List<string>>;
  readonly startupProbes?: Field<boolean>;
}

/** At `KubeAPIServerConfig.resources`. */
export interface KubeAPIServerResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** The configuration of one admission plugin. Since Talos v1.14. */
export interface KubeAdmissionControlConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAdmissionControlConfig";
  readonly name: string;
  readonly configuration?: Field<FreeForm>;
}

/** The CA of the API server's front proxy. Since Talos v1.14. */
export interface KubeAggregatorCAConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAggregatorCAConfig";
  readonly issuingCA?: KubeAggregatorCAIssuingCASection | null;
  readonly acceptedCAs?: Field<List<string>>;
}

/** At `KubeAggregatorCAConfig.issuingCA`. */
export interface KubeAggregatorCAIssuingCASection extends Section {
  readonly cert?: Field<string>;
  /** Secret. */
  readonly key?: Field<string>;
}

/** The API server's audit policy. Since Talos v1.14. */
export interface KubeAuditPolicyConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAuditPolicyConfig";
  /** A patch replaces it whole. */
  readonly configuration?: Field<FreeForm>;
}

/** The API server's AuthenticationConfiguration. Since Talos v1.14. */
export interface KubeAuthenticationConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAuthenticationConfig";
  /** A patch replaces it whole. */
  readonly configuration?: Field<FreeForm>;
}

/** One of the API server's authorizers. Since Talos v1.14. */
export interface KubeAuthorizerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAuthorizerConfig";
  readonly name: string;
  readonly type?: Field<string>;
  readonly webhook?: Field<FreeForm>;
}

/** The cluster's name, and the Kubernetes API's URL. Since Talos v1.14. */
export interface KubeClusterConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeClusterConfig";
  readonly clusterName?: Field<string>;
  /** A URL. */
  readonly endpoint?: Field<string>;
}

/** The settings of kube-controller-manager. Since Talos v1.14. */
export interface KubeControllerManagerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeControllerManagerConfig";
  readonly enabled?: Field<boolean>;
  /** The container image. */
  readonly image?: Field<string>;
  /** More command-line flags. */
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly env?: Field<Dictionary<Text>>;
  /** Settings for CPU and memory. */
  readonly resources?: KubeControllerManagerResourcesSection | null;
}

/** At `KubeControllerManagerConfig.resources`. */
export interface KubeControllerManagerResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** The settings of CoreDNS. Since Talos v1.14. */
export interface KubeCoreDNSConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeCoreDNSConfig";
  readonly enabled?: Field<boolean>;
  /** The container image. */
  readonly image?: Field<string>;
}

/** The kubelet's providers of registry credentials. Since Talos v1.14. */
export interface KubeCredentialProviderConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeCredentialProviderConfig";
  /** A patch replaces it whole. */
  readonly configuration?: Field<FreeForm>;
}

/** How the API server encrypts what it stores in etcd. Since Talos v1.14. */
export interface KubeEtcdEncryptionConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeEtcdEncryptionConfig";
  readonly config?: Field<FreeForm>;
}

/** A manifest to apply, by its URL. Since Talos v1.14. */
export interface KubeExternalManifestConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeExternalManifestConfig";
  readonly name: string;
  readonly headers?: Field<Dictionary<Text>>;
  /** A URL. */
  readonly url?: Field<string>;
}

/** Installs Flannel as the CNI. Since Talos v1.14. */
export interface KubeFlannelCNIConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeFlannelCNIConfig";
  readonly backendType?: Field<string>;
  readonly backendPort?: Field<number>;
  readonly backendMTU?: Field<number>;
  readonly backendExtraConfig?: Field<FreeForm>;
  /** Settings for CPU and memory. */
  readonly resources?: KubeFlannelCNIResourcesSection | null;
  /** More command-line flags. */
  readonly extraArgs?: Field<List<string>>;
  readonly kubeNetworkPoliciesEnabled?: Field<boolean>;
}

/** At `KubeFlannelCNIConfig.resources`. */
export interface KubeFlannelCNIResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** A manifest to apply, as text. Since Talos v1.14. */
export interface KubeInlineManifestConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeInlineManifestConfig";
  readonly name: string;
  readonly manifest?: Field<string>;
}

/** The DNS domain, and the subnets of pods and Services. Since Talos v1.14. */
export interface KubeNetworkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeNetworkConfig";
  readonly dnsDomain?: Field<string>;
  /** A patch replaces it whole. */
  readonly podSubnets?: Field<List<string>>;
  /** A patch replaces it whole. */
  readonly serviceSubnets?: Field<List<string>>;
  readonly nodeCIDRMaskSizeIPv4?: Field<number | bigint>;
  readonly nodeCIDRMaskSizeIPv6?: Field<number | bigint>;
}

/** The labels, annotations, taints and address of this machine's Node. Since Talos v1.14. */
export interface KubeNodeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeNodeConfig";
  readonly skipNodeRegistration?: Field<boolean>;
  readonly registerWithFQDN?: Field<boolean>;
  readonly nodeIP?: KubeNodeNodeIPSection | null;
  readonly labels?: Field<Dictionary<Text>>;
  readonly annotations?: Field<Dictionary<Text>>;
  readonly taints?: Field<Dictionary<Text>>;
}

/** At `KubeNodeConfig.nodeIP`. */
export interface KubeNodeNodeIPSection extends Section {
  readonly validSubnets?: Field<List<string>>;
}

/** The machine's own load balancer for the Kubernetes API. Since Talos v1.14. */
export interface KubePrismConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubePrismConfig";
  readonly port?: Field<number | bigint>;
  readonly tlsServerName?: Field<string>;
}

/** The settings of kube-proxy. Since Talos v1.14. */
export interface KubeProxyConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeProxyConfig";
  readonly enabled?: Field<boolean>;
  /** The container image. */
  readonly image?: Field<string>;
  readonly mode?: Field<string>;
  readonly config?: Field<FreeForm>;
  /** More command-line flags. */
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  /** Settings for CPU and memory. */
  readonly resources?: KubeProxyResourcesSection | null;
}

/** At `KubeProxyConfig.resources`. */
export interface KubeProxyResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** The settings of kube-scheduler. Since Talos v1.14. */
export interface KubeSchedulerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeSchedulerConfig";
  readonly enabled?: Field<boolean>;
  /** The container image. */
  readonly image?: Field<string>;
  readonly config?: Field<FreeForm>;
  /** More command-line flags. */
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly env?: Field<Dictionary<Text>>;
  /** Settings for CPU and memory. */
  readonly resources?: KubeSchedulerResourcesSection | null;
}

/** At `KubeSchedulerConfig.resources`. */
export interface KubeSchedulerResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** The issuer and keys of service account tokens. Since Talos v1.14. */
export interface KubeServiceAccountConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeServiceAccountConfig";
  readonly issuer?: KubeServiceAccountIssuerSection | null;
  readonly accepted?: KubeServiceAccountAcceptedSection | null;
}

/** At `KubeServiceAccountConfig.issuer`. */
export interface KubeServiceAccountIssuerSection extends Section {
  /** Secret. */
  readonly privateKey?: Field<string>;
  /** A URL. */
  readonly issuerURL?: Field<string>;
}

/** At `KubeServiceAccountConfig.accepted`. */
export interface KubeServiceAccountAcceptedSection extends Section {
  readonly publicKeys?: Field<List<string>>;
  readonly issuers?: Field<List<string>>;
  readonly audiences?: Field<List<string>>;
}

/** A static pod. Since Talos v1.14. */
export interface KubeStaticPodConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeStaticPodConfig";
  readonly name: string;
  /** A patch replaces it whole. */
  readonly pod?: Field<FreeForm>;
}

/** Opens the Talos API to pods. Since Talos v1.14. */
export interface KubeTalosAPIAccessConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeTalosAPIAccessConfig";
  readonly allowedRoles?: Field<List<string>>;
  readonly allowedKubernetesNamespaces?: Field<List<string>>;
}

/** The kubelet's image, arguments and configuration. Since Talos v1.14. */
export interface KubeletConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeletConfig";
  /** The container image. */
  readonly image?: Field<string>;
  readonly config?: Field<FreeForm>;
  /** More command-line flags. */
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly clusterDNS?: Field<List<string>>;
  readonly defaultRuntimeSeccompProfileEnabled?: Field<boolean>;
}

/** A bond of several links. Since Talos v1.12. */
export interface BondConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "BondConfig";
  readonly name: string;
  /** The link's MAC address. */
  readonly hardwareAddr?: Field<string>;
  /** The links that belong to this one, by name or alias. */
  readonly links?: Field<List<string>>;
  readonly bondMode?: Field<
    "balance-rr" | "active-backup" | "balance-xor" | "broadcast" | "802.3ad" | "balance-tlb" | "balance-alb"
  >;
  readonly miimon?: Field<number>;
  readonly updelay?: Field<number>;
  readonly downdelay?: Field<number>;
  readonly useCarrier?: Field<boolean>;
  readonly xmitHashPolicy?: Field<"layer2" | "layer3+4" | "layer2+3" | "encap2+3" | "encap3+4">;
  readonly arpInterval?: Field<number>;
  readonly arpIpTargets?: Field<List<string>>;
  readonly nsIp6Targets?: Field<List<string>>;
  readonly arpValidate?: Field<"none" | "active" | "backup" | "all" | "filter" | "filter-active" | "filter-backup">;
  readonly arpAllTargets?: Field<"any" | "all">;
  readonly lacpRate?: Field<"slow" | "fast">;
  readonly failOverMac?: Field<"none" | "active" | "follow">;
  readonly adSelect?: Field<"stable" | "bandwidth" | "count">;
  readonly adActorSysPrio?: Field<number>;
  readonly adUserPortKey?: Field<number>;
  readonly adLACPActive?: Field<"off" | "on">;
  readonly primaryReselect?: Field<"always" | "better" | "failure">;
  readonly resendIGMP?: Field<number>;
  readonly minLinks?: Field<number>;
  readonly lpInterval?: Field<number>;
  readonly packetsPerSlave?: Field<number>;
  readonly numPeerNotif?: Field<number>;
  readonly tlbLogicalLb?: Field<number>;
  readonly allSlavesActive?: Field<number>;
  readonly peerNotifDelay?: Field<number>;
  readonly missedMax?: Field<number>;
  /** Whether the link is up. */
  readonly up?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  /** The link's static addresses. */
  readonly addresses?: Field<List<BondAddressesSection>>;
  /** The link's static routes. */
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `BondConfig.addresses`. */
export interface BondAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `BondConfig.routes`. */
export interface BondRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** A bridge between links. Since Talos v1.12. */
export interface BridgeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "BridgeConfig";
  readonly name: string;
  /** The link's MAC address. */
  readonly hardwareAddr?: Field<string>;
  /** The links that belong to this one, by name or alias. */
  readonly links?: Field<List<string>>;
  readonly stp?: BridgeStpSection | null;
  readonly vlan?: BridgeVlanSection | null;
  /** Whether the link is up. */
  readonly up?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  /** The link's static addresses. */
  readonly addresses?: Field<List<BridgeAddressesSection>>;
  /** The link's static routes. */
  readonly routes?: Field<List<BridgeRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `BridgeConfig.stp`. */
export interface BridgeStpSection extends Section {
  readonly enabled?: Field<boolean>;
}

/** At `BridgeConfig.vlan`. */
export interface BridgeVlanSection extends Section {
  readonly filtering?: Field<boolean>;
}

/** At `BridgeConfig.addresses`. */
export interface BridgeAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `BridgeConfig.routes`. */
export interface BridgeRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** A link without hardware. Since Talos v1.12. */
export interface DummyLinkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DummyLinkConfig";
  readonly name: string;
  /** The link's MAC address. */
  readonly hardwareAddr?: Field<string>;
  /** Whether the link is up. */
  readonly up?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  /** The link's static addresses. */
  readonly addresses?: Field<List<DummyLinkAddressesSection>>;
  /** The link's static routes. */
  readonly routes?: Field<List<DummyLinkRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `DummyLinkConfig.addresses`. */
export interface DummyLinkAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `DummyLinkConfig.routes`. */
export interface DummyLinkRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** A link's features, rings and channels, as ethtool sets them. Since Talos v1.10. */
export interface EthernetConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "EthernetConfig";
  readonly name: string;
  readonly features?: Field<Dictionary<boolean>>;
  readonly rings?: EthernetRingsSection | null;
  readonly channels?: EthernetChannelsSection | null;
  /** Since Talos v1.12. */
  readonly wakeOnLan?: Field<List<"phy" | "unicast" | "multicast" | "broadcast" | "magic" | "magicsecure" | "filter">>;
}

/** At `EthernetConfig.rings`. */
export interface EthernetRingsSection extends Section {
  readonly rx?: Field<number>;
  readonly tx?: Field<number>;
  readonly "rx-mini"?: Field<number>;
  readonly "rx-jumbo"?: Field<number>;
  readonly "rx-buf-len"?: Field<number>;
  readonly "cqe-size"?: Field<number>;
  readonly "tx-push"?: Field<boolean>;
  readonly "rx-push"?: Field<boolean>;
  readonly "tx-push-buf-len"?: Field<number>;
  readonly "tcp-data-split"?: Field<boolean>;
}

/** At `EthernetConfig.channels`. */
export interface EthernetChannelsSection extends Section {
  readonly rx?: Field<number>;
  readonly tx?: Field<number>;
  readonly other?: Field<number>;
  readonly combined?: Field<number>;
}

/** A name of your choice for the link that a selector picks. Since Talos v1.12. */
export interface LinkAliasConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "LinkAliasConfig";
  readonly name: string;
  readonly selector?: LinkAliasSelectorSection | null;
}

/** At `LinkAliasConfig.selector`. */
export interface LinkAliasSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** The addresses and routes of a physical link. Since Talos v1.12. */
export interface LinkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "LinkConfig";
  readonly name: string;
  /** Whether the link is up. */
  readonly up?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  /** The link's static addresses. */
  readonly addresses?: Field<List<LinkAddressesSection>>;
  /** The link's static routes. */
  readonly routes?: Field<List<LinkRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `LinkConfig.addresses`. */
export interface LinkAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `LinkConfig.routes`. */
export interface LinkRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** A VLAN on another link. Since Talos v1.12. */
export interface VLANConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "VLANConfig";
  readonly name: string;
  readonly vlanID?: Field<number>;
  readonly vlanMode?: Field<"802.1q" | "802.1ad">;
  readonly parent?: Field<string>;
  /** Whether the link is up. */
  readonly up?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  /** The link's static addresses. */
  readonly addresses?: Field<List<VLANAddressesSection>>;
  /** The link's static routes. */
  readonly routes?: Field<List<VLANRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `VLANConfig.addresses`. */
export interface VLANAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `VLANConfig.routes`. */
export interface VLANRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** A VRF, which gives some links a routing table of their own. Since Talos v1.13. */
export interface VRFConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "VRFConfig";
  readonly name: string;
  /** The link's MAC address. */
  readonly hardwareAddr?: Field<string>;
  /** The links that belong to this one, by name or alias. */
  readonly links?: Field<List<string>>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
  /** Whether the link is up. */
  readonly up?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  /** The link's static addresses. */
  readonly addresses?: Field<List<VRFAddressesSection>>;
  /** The link's static routes. */
  readonly routes?: Field<List<VRFRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `VRFConfig.addresses`. */
export interface VRFAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `VRFConfig.routes`. */
export interface VRFRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** A pair of virtual Ethernet links. Since Talos v1.14. */
export interface VethConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "VethConfig";
  readonly name: string;
  readonly peer?: VethPeerSection | null;
  /** Whether the link is up. */
  readonly up?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  /** The link's static addresses. */
  readonly addresses?: Field<List<VethAddressesSection>>;
  /** The link's static routes. */
  readonly routes?: Field<List<VethRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `VethConfig.peer`. */
export interface VethPeerSection extends Section {
  readonly name?: Field<string>;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<VethPeerAddressesSection>>;
  readonly routes?: Field<List<VethPeerRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `VethConfig.peer.addresses`. */
export interface VethPeerAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `VethConfig.peer.routes`. */
export interface VethPeerRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** At `VethConfig.addresses`. */
export interface VethAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `VethConfig.routes`. */
export interface VethRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** A WireGuard link and its peers. Since Talos v1.12. */
export interface WireguardConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "WireguardConfig";
  readonly name: string;
  /** Secret. */
  readonly privateKey?: Field<string>;
  readonly listenPort?: Field<number | bigint>;
  readonly firewallMark?: Field<number | bigint>;
  readonly peers?: Field<List<WireguardPeersSection>>;
  /** Whether the link is up. */
  readonly up?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  /** The link's static addresses. */
  readonly addresses?: Field<List<WireguardAddressesSection>>;
  /** The link's static routes. */
  readonly routes?: Field<List<WireguardRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** At `WireguardConfig.peers`. */
export interface WireguardPeersSection extends Section {
  readonly publicKey?: Field<string>;
  /** Secret. */
  readonly presharedKey?: Field<string>;
  /** An IP address and a port. */
  readonly endpoint?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly persistentKeepaliveInterval?: Field<string>;
  readonly allowedIPs?: Field<List<string>>;
}

/** At `WireguardConfig.addresses`. */
export interface WireguardAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

/** At `WireguardConfig.routes`. */
export interface WireguardRoutesSection extends Section {
  /** An IP address with a prefix length. */
  readonly destination?: Field<string>;
  /** An IP address. */
  readonly gateway?: Field<string>;
  /** An IP address. */
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  readonly mtu?: Field<number>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
}

/** A BGP speaker and its neighbours. Since Talos v1.14. */
export interface BGPInstanceConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "BGPInstanceConfig";
  readonly name: string;
  readonly vrf?: Field<string>;
  readonly localASN?: Field<number>;
  /** An IP address. */
  readonly routerID?: Field<string>;
  /** An IP address. */
  readonly routeSource?: Field<string>;
  /** A patch replaces it whole. */
  readonly advertise?: Field<List<string>>;
  readonly multipath?: Field<boolean>;
  readonly maxPaths?: Field<number>;
  readonly installRoutes?: Field<boolean>;
  /** A patch replaces it whole. */
  readonly importRoutes?: Field<List<BGPInstanceImportRoutesSection>>;
  /** A patch replaces it whole. */
  readonly neighbors?: Field<List<BGPInstanceNeighborsSection>>;
}

/** At `BGPInstanceConfig.importRoutes`. */
export interface BGPInstanceImportRoutesSection extends Section {
  readonly bgpInstance?: Field<string>;
  readonly prefixes?: Field<List<string>>;
}

/** At `BGPInstanceConfig.neighbors`. */
export interface BGPInstanceNeighborsSection extends Section {
  /** An IP address. */
  readonly address?: Field<string>;
  readonly link?: Field<string>;
  readonly peerASN?: Field<number>;
  readonly localASN?: Field<number>;
  readonly passive?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly holdTime?: Field<string>;
  readonly bfd?: BGPInstanceNeighborsBfdSection | null;
}

/** At `BGPInstanceConfig.neighbors.bfd`. */
export interface BGPInstanceNeighborsBfdSection extends Section {
  /** A duration, such as `1m30s`. */
  readonly transmitInterval?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly receiveInterval?: Field<string>;
  readonly detectMultiplier?: Field<number>;
}

/** A route that drops its packets. `name` is the destination. Since Talos v1.13. */
export interface BlackholeRouteConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "BlackholeRouteConfig";
  readonly name: string;
  readonly metric?: Field<number>;
}

/** A DHCPv4 client. `name` is its link. Since Talos v1.12. */
export interface DHCPv4Config extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DHCPv4Config";
  readonly name: string;
  readonly routeMetric?: Field<number>;
  readonly ignoreHostname?: Field<boolean>;
  /** Since Talos v1.14. */
  readonly ignoreRoutes?: Field<boolean>;
  readonly clientIdentifier?: Field<"none" | "mac" | "duid">;
  readonly duidRaw?: Field<string>;
}

/** A DHCPv6 client. `name` is its link. Since Talos v1.12. */
export interface DHCPv6Config extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DHCPv6Config";
  readonly name: string;
  readonly routeMetric?: Field<number>;
  readonly ignoreHostname?: Field<boolean>;
  readonly clientIdentifier?: Field<"none" | "mac" | "duid">;
  readonly duidRaw?: Field<string>;
}

/** A shared address that moves through Hetzner Cloud's API. `name` is the address. Since Talos v1.12. */
export interface HCloudVIPConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "HCloudVIPConfig";
  readonly name: string;
  readonly link?: Field<string>;
  /** Secret. */
  readonly apiToken?: Field<string>;
}

/** An HTTP request that tells whether the network is ready. Since Talos v1.14. */
export interface HTTPProbeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "HTTPProbeConfig";
  readonly name: string;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
  readonly failureThreshold?: Field<number | bigint>;
  /** A URL. */
  readonly url?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly timeout?: Field<string>;
}

/** The machine's hostname. Since Talos v1.12. */
export interface HostnameConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "HostnameConfig";
  /** How a hostname is made up. It must be `off` beside `hostname`. */
  readonly auto?: Field<"off" | "talos-addr" | "stable">;
  /** A static hostname. */
  readonly hostname?: Field<string>;
}

/** The WireGuard mesh between the nodes. Since Talos v1.13. */
export interface KubeSpanConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeSpanConfig";
  readonly enabled?: Field<boolean>;
  readonly advertiseKubernetesNetworks?: Field<boolean>;
  readonly allowDownPeerBypass?: Field<boolean>;
  readonly harvestExtraEndpoints?: Field<boolean>;
  /** The largest packet, in bytes. */
  readonly mtu?: Field<number>;
  readonly filters?: KubeSpanFiltersSection | null;
}

/** At `KubeSpanConfig.filters`. */
export interface KubeSpanFiltersSection extends Section {
  readonly endpoints?: Field<List<string>>;
  readonly excludeAdvertisedNetworks?: Field<List<string>>;
}

/** More endpoints that this machine announces to its KubeSpan peers. Since Talos v1.8. */
export interface KubeSpanEndpointsConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeSpanEndpointsConfig";
  readonly extraAnnouncedEndpoints?: Field<List<string>>;
}

/** An address that the control planes share. `name` is the address. Since Talos v1.12. */
export interface Layer2VIPConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "Layer2VIPConfig";
  readonly name: string;
  readonly link?: Field<string>;
}

/** What the firewall does with traffic that no rule matches. Since Talos v1.6. */
export interface NetworkDefaultActionConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "NetworkDefaultActionConfig";
  readonly ingress?: Field<"accept" | "block">;
}

/** A rule of the firewall: which subnets may reach some ports. Since Talos v1.6. */
export interface NetworkRuleConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "NetworkRuleConfig";
  readonly name: string;
  readonly portSelector?: NetworkRulePortSelectorSection | null;
  /** A patch replaces it whole. */
  readonly ingress?: Field<List<NetworkRuleIngressSection>>;
}

/** At `NetworkRuleConfig.portSelector`. */
export interface NetworkRulePortSelectorSection extends Section {
  /** A patch replaces it whole. */
  readonly ports?: Field<List<number | string>>;
  readonly protocol?: Field<"tcp" | "udp" | "icmp" | "icmpv6">;
}

/** At `NetworkRuleConfig.ingress`. */
export interface NetworkRuleIngressSection extends Section {
  /** An IP address with a prefix length. */
  readonly subnet?: Field<string>;
  /** An IP address with a prefix length. */
  readonly except?: Field<string>;
}

/** Name servers and search domains. Since Talos v1.12. */
export interface ResolverConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ResolverConfig";
  readonly nameservers?: Field<List<ResolverNameserversSection>>;
  readonly searchDomains?: ResolverSearchDomainsSection | null;
  /** Since Talos v1.14. */
  readonly hostDNS?: ResolverHostDNSSection | null;
}

/** At `ResolverConfig.nameservers`. */
export interface ResolverNameserversSection extends Section {
  /** An IP address. */
  readonly address?: Field<string>;
  /** Since Talos v1.14. */
  readonly protocol?: Field<"Do53" | "DoT" | "DoH">;
  /** Since Talos v1.14. */
  readonly tlsServerName?: Field<string>;
}

/** At `ResolverConfig.searchDomains`. */
export interface ResolverSearchDomainsSection extends Section {
  readonly domains?: Field<List<string>>;
  readonly disableDefault?: Field<boolean>;
}

/** At `ResolverConfig.hostDNS`. */
export interface ResolverHostDNSSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly forwardKubeDNSToHost?: Field<boolean>;
  readonly resolveMemberNames?: Field<boolean>;
}

/** A rule of policy routing. Since Talos v1.13. */
export interface RoutingRuleConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RoutingRuleConfig";
  readonly name: string;
  /** An IP address with a prefix length. */
  readonly src?: Field<string>;
  /** An IP address with a prefix length. */
  readonly dst?: Field<string>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
  readonly action?: Field<"unspec" | "unicast" | "blackhole" | "unreachable" | "prohibit">;
  readonly iifName?: Field<string>;
  readonly oifName?: Field<string>;
  readonly fwMark?: Field<number>;
  readonly fwMask?: Field<number>;
}

/** A line for /etc/hosts. `name` is the address. Since Talos v1.12. */
export interface StaticHostConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "StaticHostConfig";
  readonly name: string;
  readonly hostnames?: Field<List<string>>;
}

/** A TCP connection that tells whether the network is ready. Since Talos v1.13. */
export interface TCPProbeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "TCPProbeConfig";
  readonly name: string;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
  readonly failureThreshold?: Field<number | bigint>;
  readonly endpoint?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly timeout?: Field<string>;
}

/** Time servers. Since Talos v1.12. */
export interface TimeSyncConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "TimeSyncConfig";
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly bootTimeout?: Field<string>;
  readonly ntp?: TimeSyncNtpSection | null;
  readonly ptp?: TimeSyncPtpSection | null;
}

/** At `TimeSyncConfig.ntp`. */
export interface TimeSyncNtpSection extends Section {
  readonly servers?: Field<List<string>>;
  /** Since Talos v1.14. */
  readonly useNTS?: Field<boolean>;
}

/** At `TimeSyncConfig.ptp`. */
export interface TimeSyncPtpSection extends Section {
  readonly devices?: Field<List<string>>;
}

/** Environment variables of Talos's services. Since Talos v1.13. */
export interface EnvironmentConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "EnvironmentConfig";
  readonly variables?: Field<Dictionary<Text>>;
}

/** A file under /etc. Since Talos v1.14. */
export interface EtcFileConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "EtcFileConfig";
  readonly name: string;
  /** A file mode, such as `0o644`. */
  readonly mode?: Field<number>;
  readonly contents?: Field<string>;
}

/** Where Talos's events are sent. Since Talos v1.5. */
export interface EventSinkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "EventSinkConfig";
  readonly endpoint?: Field<string>;
}

/** A kernel module to load. Since Talos v1.14. */
export interface KernelModuleConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KernelModuleConfig";
  readonly name: string;
  readonly parameters?: Field<List<string>>;
}

/** Where the kernel's log is sent. Since Talos v1.5. */
export interface KmsgLogConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KmsgLogConfig";
  readonly name: string;
  /** A URL. */
  readonly url?: Field<string>;
}

/** When Talos kills processes for lack of memory, and which. Since Talos v1.12. */
export interface OOMConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "OOMConfig";
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly triggerExpression?: Field<string>;
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly cgroupRankingExpression?: Field<string>;
  /** Since Talos v1.13.4. */
  readonly strictCgroupClassOrdering?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly sampleInterval?: Field<string>;
}

/** Binds a PCI device to another driver. `name` is its PCI address. Since Talos v1.10. */
export interface PCIDriverRebindConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "PCIDriverRebindConfig";
  readonly name: string;
  readonly targetDriver?: Field<string>;
}

/** How workloads are isolated from the host. Since Talos v1.14. */
export interface SecurityProfileConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SecurityProfileConfig";
  readonly workloadIsolation?: Field<boolean>;
}

/** The machine's tunnel to Omni or another SideroLink server. Since Talos v1.5. */
export interface SideroLinkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SideroLinkConfig";
  /** A URL. */
  readonly apiUrl?: Field<string>;
  /** Secret. Since Talos v1.10. */
  readonly uniqueToken?: Field<string>;
}

/** Kernel parameters under /proc/sys. Since Talos v1.14. */
export interface SysctlConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SysctlConfig";
  readonly params?: Field<Dictionary<Text>>;
}

/** Kernel parameters under /sys. Since Talos v1.14. */
export interface SysfsConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SysfsConfig";
  readonly params?: Field<Dictionary<Text>>;
}

/** More certificate authorities for the machine to trust. Since Talos v1.8. */
export interface TrustedRootsConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "TrustedRootsConfig";
  readonly name: string;
  readonly certificates?: Field<string>;
}

/** More udev rules. Since Talos v1.14. */
export interface UdevRulesConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "UdevRulesConfig";
  readonly rules?: Field<List<string>>;
}

/** Where Talos is installed, and from which image. Since Talos v1.14. */
export interface UnattendedInstallConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "UnattendedInstallConfig";
  readonly reboot?: Field<boolean>;
  readonly installer?: UnattendedInstallInstallerSection | null;
  readonly provisioning?: UnattendedInstallProvisioningSection | null;
}

/** At `UnattendedInstallConfig.installer`. */
export interface UnattendedInstallInstallerSection extends Section {
  readonly image?: Field<string>;
}

/** At `UnattendedInstallConfig.provisioning`. */
export interface UnattendedInstallProvisioningSection extends Section {
  readonly diskSelector?: UnattendedInstallProvisioningDiskSelectorSection | null;
  readonly wipe?: Field<boolean>;
}

/** At `UnattendedInstallConfig.provisioning.diskSelector`. */
export interface UnattendedInstallProvisioningDiskSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** The hardware watchdog. Since Talos v1.7. */
export interface WatchdogTimerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "WatchdogTimerConfig";
  readonly device?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly timeout?: Field<string>;
}

/** Mounts a volume that is already on a disk. Since Talos v1.11. */
export interface ExistingVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ExistingVolumeConfig";
  readonly name: string;
  readonly discovery?: ExistingVolumeDiscoverySection | null;
  readonly mount?: ExistingVolumeMountSection | null;
  /** Since Talos v1.14. */
  readonly trim?: ExistingVolumeTrimSection | null;
  /** Since Talos v1.14. */
  readonly scrub?: ExistingVolumeScrubSection | null;
}

/** At `ExistingVolumeConfig.discovery`. */
export interface ExistingVolumeDiscoverySection extends Section {
  readonly volumeSelector?: ExistingVolumeDiscoveryVolumeSelectorSection | null;
}

/** At `ExistingVolumeConfig.discovery.volumeSelector`. */
export interface ExistingVolumeDiscoveryVolumeSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** At `ExistingVolumeConfig.mount`. */
export interface ExistingVolumeMountSection extends Section {
  readonly readOnly?: Field<boolean>;
  /** Since Talos v1.13. */
  readonly disableAccessTime?: Field<boolean>;
  /** Since Talos v1.13. */
  readonly secure?: Field<boolean>;
}

/** At `ExistingVolumeConfig.trim`. */
export interface ExistingVolumeTrimSection extends Section {
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** At `ExistingVolumeConfig.scrub`. */
export interface ExistingVolumeScrubSection extends Section {
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** Mounts a volume from outside the machine, such as a virtiofs share. Since Talos v1.13. */
export interface ExternalVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ExternalVolumeConfig";
  readonly name: string;
  readonly filesystemType?: Field<"none" | "xfs" | "vfat" | "ext4" | "iso9660" | "swap" | "virtiofs" | "btrfs">;
  readonly mount?: ExternalVolumeMountSection | null;
}

/** At `ExternalVolumeConfig.mount`. */
export interface ExternalVolumeMountSection extends Section {
  readonly readOnly?: Field<boolean>;
  readonly disableAccessTime?: Field<boolean>;
  readonly secure?: Field<boolean>;
  readonly virtiofs?: ExternalVolumeMountVirtiofsSection | null;
}

/** At `ExternalVolumeConfig.mount.virtiofs`. */
export interface ExternalVolumeMountVirtiofsSection extends Section {
  readonly tag?: Field<string>;
}

/** How often file systems are scrubbed. Since Talos v1.14. */
export interface FilesystemScrubConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "FilesystemScrubConfig";
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** How often file systems are trimmed. Since Talos v1.14. */
export interface FilesystemTrimConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "FilesystemTrimConfig";
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** An LVM logical volume. Since Talos v1.14. */
export interface LVMLogicalVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "LVMLogicalVolumeConfig";
  readonly name: string;
  readonly type?: Field<"linear" | "raid1" | "raid0" | "raid10">;
  readonly mirrors?: Field<number>;
  readonly stripes?: Field<number>;
  readonly provisioning?: LVMLogicalVolumeProvisioningSection | null;
}

/** At `LVMLogicalVolumeConfig.provisioning`. */
export interface LVMLogicalVolumeProvisioningSection extends Section {
  readonly volumeGroup?: Field<string>;
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minSize?: Field<number | string>;
  /** A size or a percentage, such as `10GiB` or `50%`. */
  readonly maxSize?: Field<number | string>;
}

/** An LVM volume group. Since Talos v1.14. */
export interface LVMVolumeGroupConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "LVMVolumeGroupConfig";
  readonly name: string;
  readonly provisioning?: LVMVolumeGroupProvisioningSection | null;
}

/** At `LVMVolumeGroupConfig.provisioning`. */
export interface LVMVolumeGroupProvisioningSection extends Section {
  readonly volumeSelector?: LVMVolumeGroupProvisioningVolumeSelectorSection | null;
}

/** At `LVMVolumeGroupConfig.provisioning.volumeSelector`. */
export interface LVMVolumeGroupProvisioningVolumeSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** A software RAID array. Since Talos v1.14. */
export interface RAIDArrayConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RAIDArrayConfig";
  readonly name: string;
  readonly level?: Field<"raid1">;
  readonly metadata?: Field<"1.0" | "1.2">;
  readonly provisioning?: RAIDArrayProvisioningSection | null;
}

/** At `RAIDArrayConfig.provisioning`. */
export interface RAIDArrayProvisioningSection extends Section {
  readonly volumeSelector?: RAIDArrayProvisioningVolumeSelectorSection | null;
}

/** At `RAIDArrayConfig.provisioning.volumeSelector`. */
export interface RAIDArrayProvisioningVolumeSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** A partition without a file system. Since Talos v1.11. */
export interface RawVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RawVolumeConfig";
  readonly name: string;
  readonly provisioning?: RawVolumeProvisioningSection | null;
  /** Encrypts the volume. */
  readonly encryption?: RawVolumeEncryptionSection | null;
}

/** At `RawVolumeConfig.provisioning`. */
export interface RawVolumeProvisioningSection extends Section {
  readonly diskSelector?: RawVolumeProvisioningDiskSelectorSection | null;
  readonly grow?: Field<boolean>;
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minSize?: Field<number | string>;
  /** A size or a percentage, such as `10GiB` or `50%`. */
  readonly maxSize?: Field<number | string>;
}

/** At `RawVolumeConfig.provisioning.diskSelector`. */
export interface RawVolumeProvisioningDiskSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** At `RawVolumeConfig.encryption`. */
export interface RawVolumeEncryptionSection extends Section {
  readonly provider?: Field<"none" | "luks2">;
  readonly keys?: Field<List<RawVolumeEncryptionKeysSection>>;
  readonly cipher?: Field<string>;
  readonly keySize?: Field<number | bigint>;
  readonly blockSize?: Field<number | bigint>;
  readonly options?: Field<List<string>>;
  /** Since Talos v1.14. */
  readonly allowDiscards?: Field<boolean>;
}

/** At `RawVolumeConfig.encryption.keys`. */
export interface RawVolumeEncryptionKeysSection extends Section {
  readonly slot?: Field<number | bigint>;
  readonly static?: RawVolumeEncryptionKeysStaticSection | null;
  readonly nodeID?: Section | null;
  readonly kms?: RawVolumeEncryptionKeysKmsSection | null;
  readonly tpm?: RawVolumeEncryptionKeysTpmSection | null;
  /** Since Talos v1.11. */
  readonly lockToState?: Field<boolean>;
}

/** At `RawVolumeConfig.encryption.keys.static`. */
export interface RawVolumeEncryptionKeysStaticSection extends Section {
  /** Secret. */
  readonly passphrase?: Field<string>;
}

/** At `RawVolumeConfig.encryption.keys.kms`. */
export interface RawVolumeEncryptionKeysKmsSection extends Section {
  readonly endpoint?: Field<string>;
}

/** At `RawVolumeConfig.encryption.keys.tpm`. */
export interface RawVolumeEncryptionKeysTpmSection extends Section {
  /** Since Talos v1.12. */
  readonly options?: RawVolumeEncryptionKeysTpmOptionsSection | null;
  readonly checkSecurebootStatusOnEnroll?: Field<boolean>;
}

/** At `RawVolumeConfig.encryption.keys.tpm.options`. */
export interface RawVolumeEncryptionKeysTpmOptionsSection extends Section {
  readonly pcrs?: Field<List<number | bigint>>;
}

/** A swap partition. Since Talos v1.11. */
export interface SwapVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SwapVolumeConfig";
  readonly name: string;
  readonly provisioning?: SwapVolumeProvisioningSection | null;
  /** Encrypts the volume. */
  readonly encryption?: SwapVolumeEncryptionSection | null;
}

/** At `SwapVolumeConfig.provisioning`. */
export interface SwapVolumeProvisioningSection extends Section {
  readonly diskSelector?: SwapVolumeProvisioningDiskSelectorSection | null;
  readonly grow?: Field<boolean>;
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minSize?: Field<number | string>;
  /** A size or a percentage, such as `10GiB` or `50%`. */
  readonly maxSize?: Field<number | string>;
}

/** At `SwapVolumeConfig.provisioning.diskSelector`. */
export interface SwapVolumeProvisioningDiskSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** At `SwapVolumeConfig.encryption`. */
export interface SwapVolumeEncryptionSection extends Section {
  readonly provider?: Field<"none" | "luks2">;
  readonly keys?: Field<List<SwapVolumeEncryptionKeysSection>>;
  readonly cipher?: Field<string>;
  readonly keySize?: Field<number | bigint>;
  readonly blockSize?: Field<number | bigint>;
  readonly options?: Field<List<string>>;
  /** Since Talos v1.14. */
  readonly allowDiscards?: Field<boolean>;
}

/** At `SwapVolumeConfig.encryption.keys`. */
export interface SwapVolumeEncryptionKeysSection extends Section {
  readonly slot?: Field<number | bigint>;
  readonly static?: SwapVolumeEncryptionKeysStaticSection | null;
  readonly nodeID?: Section | null;
  readonly kms?: SwapVolumeEncryptionKeysKmsSection | null;
  readonly tpm?: SwapVolumeEncryptionKeysTpmSection | null;
  /** Since Talos v1.11. */
  readonly lockToState?: Field<boolean>;
}

/** At `SwapVolumeConfig.encryption.keys.static`. */
export interface SwapVolumeEncryptionKeysStaticSection extends Section {
  /** Secret. */
  readonly passphrase?: Field<string>;
}

/** At `SwapVolumeConfig.encryption.keys.kms`. */
export interface SwapVolumeEncryptionKeysKmsSection extends Section {
  readonly endpoint?: Field<string>;
}

/** At `SwapVolumeConfig.encryption.keys.tpm`. */
export interface SwapVolumeEncryptionKeysTpmSection extends Section {
  /** Since Talos v1.12. */
  readonly options?: SwapVolumeEncryptionKeysTpmOptionsSection | null;
  readonly checkSecurebootStatusOnEnroll?: Field<boolean>;
}

/** At `SwapVolumeConfig.encryption.keys.tpm.options`. */
export interface SwapVolumeEncryptionKeysTpmOptionsSection extends Section {
  readonly pcrs?: Field<List<number | bigint>>;
}

/** A volume of your own, mounted at /var/mnt/NAME. Since Talos v1.10. */
export interface UserVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "UserVolumeConfig";
  readonly name: string;
  /** Since Talos v1.12. */
  readonly volumeType?: Field<"partition" | "disk" | "tmpfs" | "directory" | "symlink" | "overlay" | "external">;
  readonly provisioning?: UserVolumeProvisioningSection | null;
  readonly filesystem?: UserVolumeFilesystemSection | null;
  /** Encrypts the volume. */
  readonly encryption?: UserVolumeEncryptionSection | null;
  /** Since Talos v1.13. */
  readonly mount?: UserVolumeMountSection | null;
  /** Since Talos v1.14. */
  readonly trim?: UserVolumeTrimSection | null;
  /** Since Talos v1.14. */
  readonly scrub?: UserVolumeScrubSection | null;
}

/** At `UserVolumeConfig.provisioning`. */
export interface UserVolumeProvisioningSection extends Section {
  readonly diskSelector?: UserVolumeProvisioningDiskSelectorSection | null;
  readonly grow?: Field<boolean>;
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minSize?: Field<number | string>;
  /** A size or a percentage, such as `10GiB` or `50%`. */
  readonly maxSize?: Field<number | string>;
}

/** At `UserVolumeConfig.provisioning.diskSelector`. */
export interface UserVolumeProvisioningDiskSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** At `UserVolumeConfig.filesystem`. */
export interface UserVolumeFilesystemSection extends Section {
  readonly type?: Field<"none" | "xfs" | "vfat" | "ext4" | "iso9660" | "swap" | "virtiofs" | "btrfs">;
  /** Since Talos v1.11. */
  readonly projectQuotaSupport?: Field<boolean>;
  /** Since Talos v1.14. */
  readonly xfs?: UserVolumeFilesystemXfsSection | null;
}

/** At `UserVolumeConfig.filesystem.xfs`. */
export interface UserVolumeFilesystemXfsSection extends Section {
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minAllocationGroupSize?: Field<number | string>;
}

/** At `UserVolumeConfig.encryption`. */
export interface UserVolumeEncryptionSection extends Section {
  readonly provider?: Field<"none" | "luks2">;
  readonly keys?: Field<List<UserVolumeEncryptionKeysSection>>;
  readonly cipher?: Field<string>;
  readonly keySize?: Field<number | bigint>;
  readonly blockSize?: Field<number | bigint>;
  readonly options?: Field<List<string>>;
  /** Since Talos v1.14. */
  readonly allowDiscards?: Field<boolean>;
}

/** At `UserVolumeConfig.encryption.keys`. */
export interface UserVolumeEncryptionKeysSection extends Section {
  readonly slot?: Field<number | bigint>;
  readonly static?: UserVolumeEncryptionKeysStaticSection | null;
  readonly nodeID?: Section | null;
  readonly kms?: UserVolumeEncryptionKeysKmsSection | null;
  readonly tpm?: UserVolumeEncryptionKeysTpmSection | null;
  /** Since Talos v1.11. */
  readonly lockToState?: Field<boolean>;
}

/** At `UserVolumeConfig.encryption.keys.static`. */
export interface UserVolumeEncryptionKeysStaticSection extends Section {
  /** Secret. */
  readonly passphrase?: Field<string>;
}

/** At `UserVolumeConfig.encryption.keys.kms`. */
export interface UserVolumeEncryptionKeysKmsSection extends Section {
  readonly endpoint?: Field<string>;
}

/** At `UserVolumeConfig.encryption.keys.tpm`. */
export interface UserVolumeEncryptionKeysTpmSection extends Section {
  /** Since Talos v1.12. */
  readonly options?: UserVolumeEncryptionKeysTpmOptionsSection | null;
  readonly checkSecurebootStatusOnEnroll?: Field<boolean>;
}

/** At `UserVolumeConfig.encryption.keys.tpm.options`. */
export interface UserVolumeEncryptionKeysTpmOptionsSection extends Section {
  readonly pcrs?: Field<List<number | bigint>>;
}

/** At `UserVolumeConfig.mount`. */
export interface UserVolumeMountSection extends Section {
  readonly disableAccessTime?: Field<boolean>;
  readonly secure?: Field<boolean>;
}

/** At `UserVolumeConfig.trim`. */
export interface UserVolumeTrimSection extends Section {
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** At `UserVolumeConfig.scrub`. */
export interface UserVolumeScrubSection extends Section {
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** The size, place and encryption of a system volume, such as EPHEMERAL. Since Talos v1.8. */
export interface VolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "VolumeConfig";
  readonly name: string;
  readonly provisioning?: VolumeProvisioningSection | null;
  /** Since Talos v1.14. */
  readonly filesystem?: VolumeFilesystemSection | null;
  /** Encrypts the volume. Since Talos v1.11. */
  readonly encryption?: VolumeEncryptionSection | null;
  /** Since Talos v1.13. */
  readonly mount?: VolumeMountSection | null;
  /** Since Talos v1.14. */
  readonly trim?: VolumeTrimSection | null;
  /** Since Talos v1.14. */
  readonly scrub?: VolumeScrubSection | null;
}

/** At `VolumeConfig.provisioning`. */
export interface VolumeProvisioningSection extends Section {
  readonly diskSelector?: VolumeProvisioningDiskSelectorSection | null;
  readonly grow?: Field<boolean>;
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minSize?: Field<number | string>;
  /** A size or a percentage, such as `10GiB` or `50%`. */
  readonly maxSize?: Field<number | string>;
}

/** At `VolumeConfig.provisioning.diskSelector`. */
export interface VolumeProvisioningDiskSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** At `VolumeConfig.filesystem`. */
export interface VolumeFilesystemSection extends Section {
  /** Since Talos v1.14. */
  readonly xfs?: VolumeFilesystemXfsSection | null;
}

/** At `VolumeConfig.filesystem.xfs`. */
export interface VolumeFilesystemXfsSection extends Section {
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minAllocationGroupSize?: Field<number | string>;
}

/** At `VolumeConfig.encryption`. */
export interface VolumeEncryptionSection extends Section {
  readonly provider?: Field<"none" | "luks2">;
  readonly keys?: Field<List<VolumeEncryptionKeysSection>>;
  readonly cipher?: Field<string>;
  readonly keySize?: Field<number | bigint>;
  readonly blockSize?: Field<number | bigint>;
  readonly options?: Field<List<string>>;
  /** Since Talos v1.14. */
  readonly allowDiscards?: Field<boolean>;
}

/** At `VolumeConfig.encryption.keys`. */
export interface VolumeEncryptionKeysSection extends Section {
  readonly slot?: Field<number | bigint>;
  readonly static?: VolumeEncryptionKeysStaticSection | null;
  readonly nodeID?: Section | null;
  readonly kms?: VolumeEncryptionKeysKmsSection | null;
  readonly tpm?: VolumeEncryptionKeysTpmSection | null;
  /** Since Talos v1.11. */
  readonly lockToState?: Field<boolean>;
}

/** At `VolumeConfig.encryption.keys.static`. */
export interface VolumeEncryptionKeysStaticSection extends Section {
  /** Secret. */
  readonly passphrase?: Field<string>;
}

/** At `VolumeConfig.encryption.keys.kms`. */
export interface VolumeEncryptionKeysKmsSection extends Section {
  readonly endpoint?: Field<string>;
}

/** At `VolumeConfig.encryption.keys.tpm`. */
export interface VolumeEncryptionKeysTpmSection extends Section {
  /** Since Talos v1.12. */
  readonly options?: VolumeEncryptionKeysTpmOptionsSection | null;
  readonly checkSecurebootStatusOnEnroll?: Field<boolean>;
}

/** At `VolumeConfig.encryption.keys.tpm.options`. */
export interface VolumeEncryptionKeysTpmOptionsSection extends Section {
  readonly pcrs?: Field<List<number | bigint>>;
}

/** At `VolumeConfig.mount`. */
export interface VolumeMountSection extends Section {
  readonly secure?: Field<boolean>;
  /** Since Talos v1.14. */
  readonly disableAccessTime?: Field<boolean>;
}

/** At `VolumeConfig.trim`. */
export interface VolumeTrimSection extends Section {
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** At `VolumeConfig.scrub`. */
export interface VolumeScrubSection extends Section {
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** A compressed cache in front of swap. Since Talos v1.11. */
export interface ZswapConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ZswapConfig";
  readonly maxPoolPercent?: Field<number | bigint>;
  readonly shrinkerEnabled?: Field<boolean>;
}
