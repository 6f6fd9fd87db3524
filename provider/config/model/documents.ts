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

export interface V1Alpha1Config extends Section {
  readonly kind?: undefined;
  readonly version?: Field<string>;
  readonly debug?: Field<boolean>;
  readonly persist?: Field<boolean>;
  readonly machine?: MachineSection | null;
  readonly cluster?: ClusterSection | null;
}

export interface MachineSection extends Section {
  readonly type?: Field<string>;
  /** Secret. */
  readonly token?: Field<string>;
  readonly ca?: MachineCaSection | null;
  /** Since Talos v1.7. */
  readonly acceptedCAs?: Field<List<MachineAcceptedCAsSection>>;
  readonly certSANs?: Field<List<string>>;
  readonly controlPlane?: MachineControlPlaneSection | null;
  readonly kubelet?: MachineKubeletSection | null;
  readonly pods?: Field<List<FreeForm>>;
  readonly network?: MachineNetworkSection | null;
  readonly disks?: Field<List<MachineDisksSection>>;
  readonly install?: MachineInstallSection | null;
  readonly files?: Field<List<MachineFilesSection>>;
  readonly env?: Field<Dictionary<Text>>;
  readonly time?: MachineTimeSection | null;
  readonly sysctls?: Field<Dictionary<Text>>;
  readonly sysfs?: Field<Dictionary<Text>>;
  readonly registries?: MachineRegistriesSection | null;
  readonly systemDiskEncryption?: MachineSystemDiskEncryptionSection | null;
  readonly features?: MachineFeaturesSection | null;
  readonly udev?: MachineUdevSection | null;
  readonly logging?: MachineLoggingSection | null;
  readonly kernel?: MachineKernelSection | null;
  /** Since Talos v1.2. */
  readonly seccompProfiles?: Field<List<MachineSeccompProfilesSection>>;
  /** Since Talos v1.9. */
  readonly baseRuntimeSpecOverrides?: Field<FreeForm>;
  /** Since Talos v1.3. */
  readonly nodeLabels?: Field<Dictionary<Text>>;
  /** Since Talos v1.8. */
  readonly nodeAnnotations?: Field<Dictionary<Text>>;
  /** Since Talos v1.6. */
  readonly nodeTaints?: Field<Dictionary<Text>>;
}

export interface MachineCaSection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
  /** Base64. Secret. */
  readonly key?: Field<string>;
}

export interface MachineAcceptedCAsSection extends Section {
  /** Base64. */
  readonly crt?: Field<string>;
}

export interface MachineControlPlaneSection extends Section {
  readonly controllerManager?: ControlPlaneControllerManagerSection | null;
  readonly scheduler?: ControlPlaneSchedulerSection | null;
}

export interface ControlPlaneControllerManagerSection extends Section {
  readonly disabled?: Field<boolean>;
}

export interface ControlPlaneSchedulerSection extends Section {
  readonly disabled?: Field<boolean>;
}

export interface MachineKubeletSection extends Section {
  readonly image?: Field<string>;
  readonly clusterDNS?: Field<List<string>>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly extraMounts?: Field<List<KubeletExtraMountsSection>>;
  readonly extraConfig?: Field<FreeForm>;
  /** Since Talos v1.6. */
  readonly credentialProviderConfig?: Field<FreeForm>;
  /** Since Talos v1.2. */
  readonly defaultRuntimeSeccompProfileEnabled?: Field<boolean>;
  readonly registerWithFQDN?: Field<boolean>;
  readonly nodeIP?: KubeletNodeIPSection | null;
  /** Since Talos v1.2. */
  readonly skipNodeRegistration?: Field<boolean>;
  /** Since Talos v1.3. */
  readonly disableManifestsDirectory?: Field<boolean>;
}

export interface KubeletExtraMountsSection extends Section {
  readonly destination?: Field<string>;
  readonly type?: Field<string>;
  readonly source?: Field<string>;
  readonly options?: Field<List<string>>;
  /** Since Talos v1.6. */
  readonly uidMappings?: Field<List<ExtraMountsUidMappingsSection>>;
  /** Since Talos v1.6. */
  readonly gidMappings?: Field<List<ExtraMountsUidMappingsSection>>;
}

export interface ExtraMountsUidMappingsSection extends Section {
  readonly containerID?: Field<number>;
  readonly hostID?: Field<number>;
  readonly size?: Field<number>;
}

export interface KubeletNodeIPSection extends Section {
  readonly validSubnets?: Field<List<string>>;
}

export interface MachineNetworkSection extends Section {
  readonly hostname?: Field<string>;
  /** Items are matched by `interface`, else `deviceSelector`. */
  readonly interfaces?: Field<List<NetworkInterfacesSection>>;
  readonly nameservers?: Field<List<string>>;
  /** Since Talos v1.9. */
  readonly searchDomains?: Field<List<string>>;
  readonly extraHostEntries?: Field<List<NetworkExtraHostEntriesSection>>;
  readonly kubespan?: NetworkKubespanSection | null;
  /** Since Talos v1.1. */
  readonly disableSearchDomain?: Field<boolean>;
}

export interface NetworkInterfacesSection extends Section {
  readonly interface?: Field<string>;
  /** Since Talos v1.1. */
  readonly deviceSelector?: InterfacesDeviceSelectorSection | null;
  readonly addresses?: Field<List<string>>;
  readonly cidr?: Field<string>;
  readonly routes?: Field<List<InterfacesRoutesSection>>;
  readonly bond?: InterfacesBondSection | null;
  /** Since Talos v1.2. */
  readonly bridge?: InterfacesBridgeSection | null;
  /** Since Talos v1.9. */
  readonly bridgePort?: InterfacesBridgePortSection | null;
  /** Items are matched by `vlanId`. */
  readonly vlans?: Field<List<InterfacesVlansSection>>;
  readonly mtu?: Field<number | bigint>;
  readonly dhcp?: Field<boolean>;
  readonly ignore?: Field<boolean>;
  readonly dummy?: Field<boolean>;
  readonly dhcpOptions?: VlansDhcpOptionsSection | null;
  readonly wireguard?: InterfacesWireguardSection | null;
  readonly vip?: VlansVipSection | null;
}

export interface InterfacesDeviceSelectorSection extends Section {
  readonly busPath?: Field<string>;
  readonly hardwareAddr?: Field<string>;
  /** Since Talos v1.9. */
  readonly permanentAddr?: Field<string>;
  readonly pciID?: Field<string>;
  readonly driver?: Field<string>;
  /** Since Talos v1.7. */
  readonly physical?: Field<boolean>;
}

export interface InterfacesRoutesSection extends Section {
  readonly network?: Field<string>;
  readonly gateway?: Field<string>;
  readonly source?: Field<string>;
  readonly metric?: Field<number>;
  /** Since Talos v1.3. */
  readonly mtu?: Field<number>;
}

export interface InterfacesBondSection extends Section {
  readonly interfaces?: Field<List<string>>;
  /** Since Talos v1.4. */
  readonly deviceSelectors?: Field<List<BondDeviceSelectorsSection>>;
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

export interface BondDeviceSelectorsSection extends Section {
  readonly busPath?: Field<string>;
  readonly hardwareAddr?: Field<string>;
  /** Since Talos v1.9. */
  readonly permanentAddr?: Field<string>;
  readonly pciID?: Field<string>;
  readonly driver?: Field<string>;
  /** Since Talos v1.7. */
  readonly physical?: Field<boolean>;
}

export interface InterfacesBridgeSection extends Section {
  readonly interfaces?: Field<List<string>>;
  readonly stp?: BridgeStpSection | null;
  /** Since Talos v1.8. */
  readonly vlan?: BridgeVlanSection | null;
}

export interface BridgeStpSection extends Section {
  readonly enabled?: Field<boolean>;
}

export interface BridgeVlanSection extends Section {
  readonly vlanFiltering?: Field<boolean>;
}

export interface InterfacesBridgePortSection extends Section {
  readonly master?: Field<string>;
}

export interface InterfacesVlansSection extends Section {
  readonly addresses?: Field<List<string>>;
  readonly cidr?: Field<string>;
  readonly routes?: Field<List<InterfacesRoutesSection>>;
  readonly dhcp?: Field<boolean>;
  readonly vlanId?: Field<number>;
  readonly mtu?: Field<number>;
  readonly vip?: VlansVipSection | null;
  /** Since Talos v1.2. */
  readonly dhcpOptions?: VlansDhcpOptionsSection | null;
}

export interface VlansVipSection extends Section {
  readonly ip?: Field<string>;
  readonly equinixMetal?: VipEquinixMetalSection | null;
  readonly hcloud?: VipEquinixMetalSection | null;
}

export interface VipEquinixMetalSection extends Section {
  /** Secret. */
  readonly apiToken?: Field<string>;
}

export interface VlansDhcpOptionsSection extends Section {
  readonly routeMetric?: Field<number>;
  readonly ipv4?: Field<boolean>;
  readonly ipv6?: Field<boolean>;
  readonly duidv6?: Field<string>;
}

export interface InterfacesWireguardSection extends Section {
  /** Secret. */
  readonly privateKey?: Field<string>;
  readonly listenPort?: Field<number | bigint>;
  readonly firewallMark?: Field<number | bigint>;
  readonly peers?: Field<List<WireguardPeersSection>>;
}

export interface WireguardPeersSection extends Section {
  readonly publicKey?: Field<string>;
  readonly endpoint?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly persistentKeepaliveInterval?: Field<string>;
  readonly allowedIPs?: Field<List<string>>;
}

export interface NetworkExtraHostEntriesSection extends Section {
  readonly ip?: Field<string>;
  readonly aliases?: Field<List<string>>;
}

export interface NetworkKubespanSection extends Section {
  readonly enabled?: Field<boolean>;
  /** Since Talos v1.2. */
  readonly advertiseKubernetesNetworks?: Field<boolean>;
  readonly allowDownPeerBypass?: Field<boolean>;
  /** Since Talos v1.6. */
  readonly harvestExtraEndpoints?: Field<boolean>;
  /** Since Talos v1.3. */
  readonly mtu?: Field<number>;
  /** Since Talos v1.3. */
  readonly filters?: KubespanFiltersSection | null;
}

export interface KubespanFiltersSection extends Section {
  readonly endpoints?: Field<List<string>>;
  /** Since Talos v1.12.4. */
  readonly excludeAdvertisedNetworks?: Field<List<string>>;
}

export interface MachineDisksSection extends Section {
  readonly device?: Field<string>;
  readonly partitions?: Field<List<DisksPartitionsSection>>;
}

export interface DisksPartitionsSection extends Section {
  readonly size?: Field<number | string>;
  readonly mountpoint?: Field<string>;
}

export interface MachineInstallSection extends Section {
  readonly disk?: Field<string>;
  readonly diskSelector?: InstallDiskSelectorSection | null;
  readonly extraKernelArgs?: Field<List<string>>;
  readonly image?: Field<string>;
  readonly extensions?: Field<List<InstallExtensionsSection>>;
  readonly bootloader?: Field<boolean>;
  readonly wipe?: Field<boolean>;
  readonly legacyBIOSSupport?: Field<boolean>;
  /** Since Talos v1.12. */
  readonly grubUseUKICmdline?: Field<boolean>;
}

export interface InstallDiskSelectorSection extends Section {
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

export interface InstallExtensionsSection extends Section {
  readonly image?: Field<string>;
}

export interface MachineFilesSection extends Section {
  readonly content?: Field<string>;
  /** A file mode, such as `0o644`. */
  readonly permissions?: Field<number>;
  readonly path?: Field<string>;
  readonly op?: Field<string>;
}

export interface MachineTimeSection extends Section {
  readonly disabled?: Field<boolean>;
  readonly servers?: Field<List<string>>;
  /** A duration, such as `1m30s`. */
  readonly bootTimeout?: Field<string>;
}

export interface MachineRegistriesSection extends Section {
  readonly mirrors?: Field<Dictionary<RegistriesMirrorsSection>>;
  readonly config?: Field<Dictionary<RegistriesConfigSection>>;
}

export interface RegistriesMirrorsSection extends Section {
  readonly endpoints?: Field<List<string>>;
  /** Since Talos v1.3. */
  readonly overridePath?: Field<boolean>;
  /** Since Talos v1.9. */
  readonly skipFallback?: Field<boolean>;
}

export interface RegistriesConfigSection extends Section {
  readonly tls?: ConfigTlsSection | null;
  readonly auth?: ConfigAuthSection | null;
}

export interface ConfigTlsSection extends Section {
  readonly clientIdentity?: MachineCaSection | null;
  /** Base64. */
  readonly ca?: Field<string>;
  readonly insecureSkipVerify?: Field<boolean>;
}

export interface ConfigAuthSection extends Section {
  readonly username?: Field<string>;
  /** Secret. */
  readonly password?: Field<string>;
  /** Secret. */
  readonly auth?: Field<string>;
  /** Secret. */
  readonly identityToken?: Field<string>;
}

export interface MachineSystemDiskEncryptionSection extends Section {
  readonly state?: SystemDiskEncryptionStateSection | null;
  readonly ephemeral?: SystemDiskEncryptionStateSection | null;
}

export interface SystemDiskEncryptionStateSection extends Section {
  readonly provider?: Field<string>;
  readonly keys?: Field<List<StateKeysSection>>;
  readonly cipher?: Field<string>;
  readonly keySize?: Field<number | bigint>;
  readonly blockSize?: Field<number | bigint>;
  readonly options?: Field<List<string>>;
}

export interface StateKeysSection extends Section {
  readonly static?: KeysStaticSection | null;
  readonly nodeID?: Section | null;
  /** Since Talos v1.5. */
  readonly kms?: KeysKmsSection | null;
  readonly slot?: Field<number | bigint>;
  /** Since Talos v1.5. */
  readonly tpm?: KeysTpmSection | null;
}

export interface KeysStaticSection extends Section {
  /** Secret. */
  readonly passphrase?: Field<string>;
}

export interface KeysKmsSection extends Section {
  readonly endpoint?: Field<string>;
}

export interface KeysTpmSection extends Section {
  /** Since Talos v1.7.6. */
  readonly checkSecurebootStatusOnEnroll?: Field<boolean>;
}

export interface MachineFeaturesSection extends Section {
  readonly rbac?: Field<boolean>;
  /** Since Talos v1.2. */
  readonly stableHostname?: Field<boolean>;
  /** Since Talos v1.2. */
  readonly kubernetesTalosAPIAccess?: FeaturesKubernetesTalosAPIAccessSection | null;
  /** Since Talos v1.3. */
  readonly apidCheckExtKeyUsage?: Field<boolean>;
  /** Since Talos v1.5. */
  readonly diskQuotaSupport?: Field<boolean>;
  /** Since Talos v1.5. */
  readonly kubePrism?: FeaturesKubePrismSection | null;
  /** Since Talos v1.7. */
  readonly hostDNS?: FeaturesHostDNSSection | null;
  /** Since Talos v1.9. */
  readonly imageCache?: FeaturesImageCacheSection | null;
  /** Since Talos v1.9. */
  readonly nodeAddressSortAlgorithm?: Field<string>;
}

export interface FeaturesKubernetesTalosAPIAccessSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly allowedRoles?: Field<List<string>>;
  readonly allowedKubernetesNamespaces?: Field<List<string>>;
}

export interface FeaturesKubePrismSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly port?: Field<number | bigint>;
}

export interface FeaturesHostDNSSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly forwardKubeDNSToHost?: Field<boolean>;
  readonly resolveMemberNames?: Field<boolean>;
}

export interface FeaturesImageCacheSection extends Section {
  readonly localEnabled?: Field<boolean>;
}

export interface MachineUdevSection extends Section {
  readonly rules?: Field<List<string>>;
}

export interface MachineLoggingSection extends Section {
  readonly destinations?: Field<List<LoggingDestinationsSection>>;
}

export interface LoggingDestinationsSection extends Section {
  /** A URL. */
  readonly endpoint?: Field<string>;
  readonly format?: Field<string>;
  /** Since Talos v1.7. */
  readonly extraTags?: Field<Dictionary<Text>>;
}

export interface MachineKernelSection extends Section {
  readonly modules?: Field<List<KernelModulesSection>>;
}

export interface KernelModulesSection extends Section {
  readonly name?: Field<string>;
  /** Since Talos v1.3. */
  readonly parameters?: Field<List<string>>;
}

export interface MachineSeccompProfilesSection extends Section {
  readonly name?: Field<string>;
  readonly value?: Field<FreeForm>;
}

export interface ClusterSection extends Section {
  readonly id?: Field<string>;
  /** Secret. */
  readonly secret?: Field<string>;
  readonly controlPlane?: ClusterControlPlaneSection | null;
  readonly clusterName?: Field<string>;
  readonly network?: ClusterNetworkSection | null;
  /** Secret. */
  readonly token?: Field<string>;
  /** Secret. */
  readonly aescbcEncryptionSecret?: Field<string>;
  /** Secret. Since Talos v1.3. */
  readonly secretboxEncryptionSecret?: Field<string>;
  readonly ca?: MachineCaSection | null;
  /** Since Talos v1.7. */
  readonly acceptedCAs?: Field<List<MachineAcceptedCAsSection>>;
  readonly aggregatorCA?: MachineCaSection | null;
  readonly serviceAccount?: ClusterServiceAccountSection | null;
  readonly apiServer?: ClusterApiServerSection | null;
  readonly controllerManager?: ClusterControllerManagerSection | null;
  readonly proxy?: ClusterProxySection | null;
  readonly scheduler?: ClusterSchedulerSection | null;
  readonly discovery?: ClusterDiscoverySection | null;
  readonly etcd?: ClusterEtcdSection | null;
  readonly coreDNS?: ClusterCoreDNSSection | null;
  readonly externalCloudProvider?: ClusterExternalCloudProviderSection | null;
  readonly extraManifests?: Field<List<string>>;
  readonly extraManifestHeaders?: Field<Dictionary<Text>>;
  readonly inlineManifests?: Field<List<ClusterInlineManifestsSection>>;
  readonly adminKubeconfig?: ClusterAdminKubeconfigSection | null;
  readonly allowSchedulingOnMasters?: Field<boolean>;
  /** Since Talos v1.2. */
  readonly allowSchedulingOnControlPlanes?: Field<boolean>;
}

export interface ClusterControlPlaneSection extends Section {
  /** A URL. */
  readonly endpoint?: Field<string>;
  readonly localAPIServerPort?: Field<number | bigint>;
}

export interface ClusterNetworkSection extends Section {
  readonly cni?: NetworkCniSection | null;
  readonly dnsDomain?: Field<string>;
  /** A patch replaces it whole. */
  readonly podSubnets?: Field<List<string>>;
  /** A patch replaces it whole. */
  readonly serviceSubnets?: Field<List<string>>;
}

export interface NetworkCniSection extends Section {
  readonly name?: Field<string>;
  readonly urls?: Field<List<string>>;
  /** Since Talos v1.6. */
  readonly flannel?: CniFlannelSection | null;
}

export interface CniFlannelSection extends Section {
  readonly extraArgs?: Field<List<string>>;
  /** Since Talos v1.13. */
  readonly kubeNetworkPoliciesEnabled?: Field<boolean>;
}

export interface ClusterServiceAccountSection extends Section {
  /** Base64. Secret. */
  readonly key?: Field<string>;
}

export interface ClusterApiServerSection extends Section {
  readonly image?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly extraVolumes?: Field<List<ApiServerExtraVolumesSection>>;
  readonly env?: Field<Dictionary<Text>>;
  readonly certSANs?: Field<List<string>>;
  readonly disablePodSecurityPolicy?: Field<boolean>;
  /** Items are matched by `name`. */
  readonly admissionControl?: Field<List<ApiServerAdmissionControlSection>>;
  /** A patch replaces it whole. Since Talos v1.3. */
  readonly auditPolicy?: Field<FreeForm>;
  /** Since Talos v1.5. */
  readonly resources?: ApiServerResourcesSection | null;
  /** Since Talos v1.9. */
  readonly authorizationConfig?: Field<List<ApiServerAuthorizationConfigSection>>;
}

export interface ApiServerExtraVolumesSection extends Section {
  readonly hostPath?: Field<string>;
  readonly mountPath?: Field<string>;
  readonly readonly?: Field<boolean>;
}

export interface ApiServerAdmissionControlSection extends Section {
  readonly name?: Field<string>;
  readonly configuration?: Field<FreeForm>;
}

export interface ApiServerResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

export interface ApiServerAuthorizationConfigSection extends Section {
  readonly type?: Field<string>;
  readonly name?: Field<string>;
  readonly webhook?: Field<FreeForm>;
}

export interface ClusterControllerManagerSection extends Section {
  readonly image?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly extraVolumes?: Field<List<ApiServerExtraVolumesSection>>;
  readonly env?: Field<Dictionary<Text>>;
  /** Since Talos v1.5. */
  readonly resources?: ApiServerResourcesSection | null;
}

export interface ClusterProxySection extends Section {
  readonly disabled?: Field<boolean>;
  readonly image?: Field<string>;
  readonly mode?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
}

export interface ClusterSchedulerSection extends Section {
  readonly image?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly extraVolumes?: Field<List<ApiServerExtraVolumesSection>>;
  readonly env?: Field<Dictionary<Text>>;
  /** Since Talos v1.5. */
  readonly resources?: ApiServerResourcesSection | null;
  /** Since Talos v1.6. */
  readonly config?: Field<FreeForm>;
}

export interface ClusterDiscoverySection extends Section {
  readonly enabled?: Field<boolean>;
  readonly registries?: DiscoveryRegistriesSection | null;
}

export interface DiscoveryRegistriesSection extends Section {
  readonly kubernetes?: RegistriesKubernetesSection | null;
  readonly service?: RegistriesServiceSection | null;
}

export interface RegistriesKubernetesSection extends Section {
  readonly disabled?: Field<boolean>;
}

export interface RegistriesServiceSection extends Section {
  readonly disabled?: Field<boolean>;
  readonly endpoint?: Field<string>;
}

export interface ClusterEtcdSection extends Section {
  readonly image?: Field<string>;
  readonly ca?: MachineCaSection | null;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly subnet?: Field<string>;
  /** Since Talos v1.2. */
  readonly advertisedSubnets?: Field<List<string>>;
  /** Since Talos v1.2. */
  readonly listenSubnets?: Field<List<string>>;
}

export interface ClusterCoreDNSSection extends Section {
  readonly disabled?: Field<boolean>;
  readonly image?: Field<string>;
}

export interface ClusterExternalCloudProviderSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly manifests?: Field<List<string>>;
}

export interface ClusterInlineManifestsSection extends Section {
  readonly name?: Field<string>;
  readonly contents?: Field<string>;
}

export interface ClusterAdminKubeconfigSection extends Section {
  /** A duration, such as `1m30s`. */
  readonly certLifetime?: Field<string>;
}

/** Since Talos v1.14. */
export interface CRIBaseRuntimeSpecConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "CRIBaseRuntimeSpecConfig";
  /** A patch replaces it whole. */
  readonly overrides?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface CRICustomizationConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "CRICustomizationConfig";
  readonly name: string;
  readonly content?: Field<string>;
}

/** Since Talos v1.14. */
export interface ContainerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ContainerConfig";
  readonly name: string;
  readonly image?: Field<string>;
  readonly entrypoint?: Field<List<string>>;
  readonly args?: Field<List<string>>;
  readonly workingDir?: Field<string>;
  readonly runAs?: ContainerRunAsSection | null;
  readonly environment?: Field<List<string>>;
  readonly mounts?: Field<List<ContainerMountsSection>>;
  readonly security?: ContainerSecuritySection | null;
  readonly network?: ContainerNetworkSection | null;
  readonly resources?: ContainerResourcesSection | null;
  readonly dependsOn?: ContainerDependsOnSection | null;
}

export interface ContainerRunAsSection extends Section {
  readonly uid?: Field<number>;
  readonly gid?: Field<number>;
}

export interface ContainerMountsSection extends Section {
  readonly userVolume?: MountsUserVolumeSection | null;
  readonly tmpfs?: MountsTmpfsSection | null;
  readonly hostPath?: MountsHostPathSection | null;
}

export interface MountsUserVolumeSection extends Section {
  readonly name?: Field<string>;
  readonly destination?: Field<string>;
  readonly options?: Field<List<string>>;
}

export interface MountsTmpfsSection extends Section {
  readonly destination?: Field<string>;
  readonly size?: Field<string>;
  readonly options?: Field<List<string>>;
}

export interface MountsHostPathSection extends Section {
  readonly source?: Field<string>;
  readonly destination?: Field<string>;
  readonly options?: Field<List<string>>;
}

export interface ContainerSecuritySection extends Section {
  readonly profile?: Field<string>;
  readonly capabilities?: SecurityCapabilitiesSection | null;
}

export interface SecurityCapabilitiesSection extends Section {
  readonly add?: Field<List<string>>;
  readonly drop?: Field<List<string>>;
}

export interface ContainerNetworkSection extends Section {
  readonly mode?: Field<string>;
}

export interface ContainerResourcesSection extends Section {
  readonly limits?: ResourcesLimitsSection | null;
}

export interface ResourcesLimitsSection extends Section {
  readonly cpu?: Field<string>;
  readonly memory?: Field<string>;
}

export interface ContainerDependsOnSection extends Section {
  readonly paths?: Field<List<string>>;
  readonly networks?: Field<List<string>>;
  readonly time?: Field<boolean>;
  readonly containers?: Field<List<string>>;
}

/** Since Talos v1.7. */
export interface ExtensionServiceConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ExtensionServiceConfig";
  readonly name: string;
  /** Items are matched by `mountPath`. */
  readonly configFiles?: Field<List<ExtensionServiceConfigFilesSection>>;
  readonly environment?: Field<List<string>>;
}

export interface ExtensionServiceConfigFilesSection extends Section {
  readonly content?: Field<string>;
  readonly mountPath?: Field<string>;
}

/** Since Talos v1.14. */
export interface ImageCacheConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ImageCacheConfig";
  readonly local?: ImageCacheLocalSection | null;
}

export interface ImageCacheLocalSection extends Section {
  readonly enabled?: Field<boolean>;
}

/** Since Talos v1.13. */
export interface ImageVerificationConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ImageVerificationConfig";
  /** Items are matched by `image`. */
  readonly rules?: Field<List<ImageVerificationRulesSection>>;
}

export interface ImageVerificationRulesSection extends Section {
  readonly image?: Field<string>;
  readonly skip?: Field<boolean>;
  readonly deny?: Field<boolean>;
  readonly keyless?: RulesKeylessSection | null;
  readonly publicKey?: RulesPublicKeySection | null;
}

export interface RulesKeylessSection extends Section {
  readonly issuer?: Field<string>;
  readonly subject?: Field<string>;
  readonly subjectRegex?: Field<string>;
}

export interface RulesPublicKeySection extends Section {
  readonly certificate?: Field<string>;
}

/** Since Talos v1.12. */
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

/** Since Talos v1.12. */
export interface RegistryMirrorConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RegistryMirrorConfig";
  readonly name: string;
  readonly endpoints?: Field<List<RegistryMirrorEndpointsSection>>;
  readonly skipFallback?: Field<boolean>;
}

export interface RegistryMirrorEndpointsSection extends Section {
  /** A URL. */
  readonly url?: Field<string>;
  readonly overridePath?: Field<boolean>;
}

/** Since Talos v1.12. */
export interface RegistryTLSConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RegistryTLSConfig";
  readonly name: string;
  readonly clientIdentity?: RegistryTLSClientIdentitySection | null;
  readonly ca?: Field<string>;
  readonly insecureSkipVerify?: Field<boolean>;
}

export interface RegistryTLSClientIdentitySection extends Section {
  readonly cert?: Field<string>;
  /** Secret. */
  readonly key?: Field<string>;
}

/** Since Talos v1.14. */
export interface DiscoveryIdentityConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DiscoveryIdentityConfig";
  readonly clusterID?: Field<string>;
  /** Secret. */
  readonly clusterSecret?: Field<string>;
}

/** Since Talos v1.14. */
export interface DiscoveryServiceConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DiscoveryServiceConfig";
  readonly name: string;
  /** A URL. */
  readonly endpoint?: Field<string>;
}

/** Since Talos v1.14. */
export interface KubeAPIServerCAConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAPIServerCAConfig";
  readonly issuingCA?: RegistryTLSClientIdentitySection | null;
  readonly acceptedCAs?: Field<List<string>>;
}

/** Since Talos v1.14. */
export interface KubeAPIServerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAPIServerConfig";
  readonly image?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly env?: Field<Dictionary<Text>>;
  readonly resources?: KubeAPIServerResourcesSection | null;
  readonly apiPort?: Field<number | bigint>;
  readonly certExtraSANs?: Field<List<string>>;
  readonly startupProbes?: Field<boolean>;
}

export interface KubeAPIServerResourcesSection extends Section {
  readonly requests?: Field<FreeForm>;
  readonly limits?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface KubeAdmissionControlConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAdmissionControlConfig";
  readonly name: string;
  readonly configuration?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface KubeAggregatorCAConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAggregatorCAConfig";
  readonly issuingCA?: RegistryTLSClientIdentitySection | null;
  readonly acceptedCAs?: Field<List<string>>;
}

/** Since Talos v1.14. */
export interface KubeAuditPolicyConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAuditPolicyConfig";
  /** A patch replaces it whole. */
  readonly configuration?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface KubeAuthenticationConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAuthenticationConfig";
  /** A patch replaces it whole. */
  readonly configuration?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface KubeAuthorizerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeAuthorizerConfig";
  readonly name: string;
  readonly type?: Field<string>;
  readonly webhook?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface KubeClusterConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeClusterConfig";
  readonly clusterName?: Field<string>;
  /** A URL. */
  readonly endpoint?: Field<string>;
}

/** Since Talos v1.14. */
export interface KubeControllerManagerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeControllerManagerConfig";
  readonly enabled?: Field<boolean>;
  readonly image?: Field<string>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly env?: Field<Dictionary<Text>>;
  readonly resources?: KubeAPIServerResourcesSection | null;
}

/** Since Talos v1.14. */
export interface KubeCoreDNSConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeCoreDNSConfig";
  readonly enabled?: Field<boolean>;
  readonly image?: Field<string>;
}

/** Since Talos v1.14. */
export interface KubeCredentialProviderConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeCredentialProviderConfig";
  /** A patch replaces it whole. */
  readonly configuration?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface KubeEtcdEncryptionConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeEtcdEncryptionConfig";
  readonly config?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface KubeExternalManifestConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeExternalManifestConfig";
  readonly name: string;
  readonly headers?: Field<Dictionary<Text>>;
  /** A URL. */
  readonly url?: Field<string>;
}

/** Since Talos v1.14. */
export interface KubeFlannelCNIConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeFlannelCNIConfig";
  readonly backendType?: Field<string>;
  readonly backendPort?: Field<number>;
  readonly backendMTU?: Field<number>;
  readonly backendExtraConfig?: Field<FreeForm>;
  readonly resources?: KubeAPIServerResourcesSection | null;
  readonly extraArgs?: Field<List<string>>;
  readonly kubeNetworkPoliciesEnabled?: Field<boolean>;
}

/** Since Talos v1.14. */
export interface KubeInlineManifestConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeInlineManifestConfig";
  readonly name: string;
  readonly manifest?: Field<string>;
}

/** Since Talos v1.14. */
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

/** Since Talos v1.14. */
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

export interface KubeNodeNodeIPSection extends Section {
  readonly validSubnets?: Field<List<string>>;
}

/** Since Talos v1.14. */
export interface KubePrismConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubePrismConfig";
  readonly port?: Field<number | bigint>;
  readonly tlsServerName?: Field<string>;
}

/** Since Talos v1.14. */
export interface KubeProxyConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeProxyConfig";
  readonly enabled?: Field<boolean>;
  readonly image?: Field<string>;
  readonly mode?: Field<string>;
  readonly config?: Field<FreeForm>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly resources?: KubeAPIServerResourcesSection | null;
}

/** Since Talos v1.14. */
export interface KubeSchedulerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeSchedulerConfig";
  readonly enabled?: Field<boolean>;
  readonly image?: Field<string>;
  readonly config?: Field<FreeForm>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly env?: Field<Dictionary<Text>>;
  readonly resources?: KubeAPIServerResourcesSection | null;
}

/** Since Talos v1.14. */
export interface KubeServiceAccountConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeServiceAccountConfig";
  readonly issuer?: KubeServiceAccountIssuerSection | null;
  readonly accepted?: KubeServiceAccountAcceptedSection | null;
}

export interface KubeServiceAccountIssuerSection extends Section {
  /** Secret. */
  readonly privateKey?: Field<string>;
  /** A URL. */
  readonly issuerURL?: Field<string>;
}

export interface KubeServiceAccountAcceptedSection extends Section {
  readonly publicKeys?: Field<List<string>>;
  readonly issuers?: Field<List<string>>;
  readonly audiences?: Field<List<string>>;
}

/** Since Talos v1.14. */
export interface KubeStaticPodConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeStaticPodConfig";
  readonly name: string;
  /** A patch replaces it whole. */
  readonly pod?: Field<FreeForm>;
}

/** Since Talos v1.14. */
export interface KubeTalosAPIAccessConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeTalosAPIAccessConfig";
  readonly allowedRoles?: Field<List<string>>;
  readonly allowedKubernetesNamespaces?: Field<List<string>>;
}

/** Since Talos v1.14. */
export interface KubeletConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeletConfig";
  readonly image?: Field<string>;
  readonly config?: Field<FreeForm>;
  readonly extraArgs?: Field<Dictionary<Text | readonly Text[]>>;
  readonly clusterDNS?: Field<List<string>>;
  readonly defaultRuntimeSeccompProfileEnabled?: Field<boolean>;
}

/** Since Talos v1.12. */
export interface BondConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "BondConfig";
  readonly name: string;
  readonly hardwareAddr?: Field<string>;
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
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

export interface BondAddressesSection extends Section {
  /** An IP address with a prefix length. */
  readonly address?: Field<string>;
  readonly routePriority?: Field<number>;
}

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

/** Since Talos v1.12. */
export interface BridgeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "BridgeConfig";
  readonly name: string;
  readonly hardwareAddr?: Field<string>;
  readonly links?: Field<List<string>>;
  readonly stp?: BridgeConfigStpSection | null;
  readonly vlan?: BridgeConfigVlanSection | null;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

export interface BridgeConfigStpSection extends Section {
  readonly enabled?: Field<boolean>;
}

export interface BridgeConfigVlanSection extends Section {
  readonly filtering?: Field<boolean>;
}

/** Since Talos v1.12. */
export interface DummyLinkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DummyLinkConfig";
  readonly name: string;
  readonly hardwareAddr?: Field<string>;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** Since Talos v1.10. */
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

export interface EthernetChannelsSection extends Section {
  readonly rx?: Field<number>;
  readonly tx?: Field<number>;
  readonly other?: Field<number>;
  readonly combined?: Field<number>;
}

/** Since Talos v1.12. */
export interface LinkAliasConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "LinkAliasConfig";
  readonly name: string;
  readonly selector?: LinkAliasSelectorSection | null;
}

export interface LinkAliasSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** Since Talos v1.12. */
export interface LinkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "LinkConfig";
  readonly name: string;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** Since Talos v1.12. */
export interface VLANConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "VLANConfig";
  readonly name: string;
  readonly vlanID?: Field<number>;
  readonly vlanMode?: Field<"802.1q" | "802.1ad">;
  readonly parent?: Field<string>;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** Since Talos v1.13. */
export interface VRFConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "VRFConfig";
  readonly name: string;
  readonly hardwareAddr?: Field<string>;
  readonly links?: Field<List<string>>;
  readonly table?: Field<"unspec" | "default" | "main" | "local" | number | `${number}`>;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** Since Talos v1.14. */
export interface VethConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "VethConfig";
  readonly name: string;
  readonly peer?: VethPeerSection | null;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

export interface VethPeerSection extends Section {
  readonly name?: Field<string>;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

/** Since Talos v1.12. */
export interface WireguardConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "WireguardConfig";
  readonly name: string;
  /** Secret. */
  readonly privateKey?: Field<string>;
  readonly listenPort?: Field<number | bigint>;
  readonly firewallMark?: Field<number | bigint>;
  readonly peers?: Field<List<WireguardConfigPeersSection>>;
  readonly up?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly addresses?: Field<List<BondAddressesSection>>;
  readonly routes?: Field<List<BondRoutesSection>>;
  readonly multicast?: Field<boolean>;
}

export interface WireguardConfigPeersSection extends Section {
  readonly publicKey?: Field<string>;
  /** Secret. */
  readonly presharedKey?: Field<string>;
  /** An IP address and a port. */
  readonly endpoint?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly persistentKeepaliveInterval?: Field<string>;
  readonly allowedIPs?: Field<List<string>>;
}

/** Since Talos v1.14. */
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

export interface BGPInstanceImportRoutesSection extends Section {
  readonly bgpInstance?: Field<string>;
  readonly prefixes?: Field<List<string>>;
}

export interface BGPInstanceNeighborsSection extends Section {
  /** An IP address. */
  readonly address?: Field<string>;
  readonly link?: Field<string>;
  readonly peerASN?: Field<number>;
  readonly localASN?: Field<number>;
  readonly passive?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly holdTime?: Field<string>;
  readonly bfd?: NeighborsBfdSection | null;
}

export interface NeighborsBfdSection extends Section {
  /** A duration, such as `1m30s`. */
  readonly transmitInterval?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly receiveInterval?: Field<string>;
  readonly detectMultiplier?: Field<number>;
}

/** Since Talos v1.13. */
export interface BlackholeRouteConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "BlackholeRouteConfig";
  readonly name: string;
  readonly metric?: Field<number>;
}

/** Since Talos v1.12. */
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

/** Since Talos v1.12. */
export interface DHCPv6Config extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "DHCPv6Config";
  readonly name: string;
  readonly routeMetric?: Field<number>;
  readonly ignoreHostname?: Field<boolean>;
  readonly clientIdentifier?: Field<"none" | "mac" | "duid">;
  readonly duidRaw?: Field<string>;
}

/** Since Talos v1.12. */
export interface HCloudVIPConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "HCloudVIPConfig";
  readonly name: string;
  readonly link?: Field<string>;
  /** Secret. */
  readonly apiToken?: Field<string>;
}

/** Since Talos v1.14. */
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

/** Since Talos v1.12. */
export interface HostnameConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "HostnameConfig";
  readonly auto?: Field<"off" | "talos-addr" | "stable">;
  readonly hostname?: Field<string>;
}

/** Since Talos v1.13. */
export interface KubeSpanConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeSpanConfig";
  readonly enabled?: Field<boolean>;
  readonly advertiseKubernetesNetworks?: Field<boolean>;
  readonly allowDownPeerBypass?: Field<boolean>;
  readonly harvestExtraEndpoints?: Field<boolean>;
  readonly mtu?: Field<number>;
  readonly filters?: KubeSpanFiltersSection | null;
}

export interface KubeSpanFiltersSection extends Section {
  readonly endpoints?: Field<List<string>>;
  readonly excludeAdvertisedNetworks?: Field<List<string>>;
}

/** Since Talos v1.8. */
export interface KubeSpanEndpointsConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KubeSpanEndpointsConfig";
  readonly extraAnnouncedEndpoints?: Field<List<string>>;
}

/** Since Talos v1.12. */
export interface Layer2VIPConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "Layer2VIPConfig";
  readonly name: string;
  readonly link?: Field<string>;
}

/** Since Talos v1.6. */
export interface NetworkDefaultActionConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "NetworkDefaultActionConfig";
  readonly ingress?: Field<"accept" | "block">;
}

/** Since Talos v1.6. */
export interface NetworkRuleConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "NetworkRuleConfig";
  readonly name: string;
  readonly portSelector?: NetworkRulePortSelectorSection | null;
  /** A patch replaces it whole. */
  readonly ingress?: Field<List<NetworkRuleIngressSection>>;
}

export interface NetworkRulePortSelectorSection extends Section {
  /** A patch replaces it whole. */
  readonly ports?: Field<List<number | string>>;
  readonly protocol?: Field<"tcp" | "udp" | "icmp" | "icmpv6">;
}

export interface NetworkRuleIngressSection extends Section {
  /** An IP address with a prefix length. */
  readonly subnet?: Field<string>;
  /** An IP address with a prefix length. */
  readonly except?: Field<string>;
}

/** Since Talos v1.12. */
export interface ResolverConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ResolverConfig";
  readonly nameservers?: Field<List<ResolverNameserversSection>>;
  readonly searchDomains?: ResolverSearchDomainsSection | null;
  /** Since Talos v1.14. */
  readonly hostDNS?: ResolverHostDNSSection | null;
}

export interface ResolverNameserversSection extends Section {
  /** An IP address. */
  readonly address?: Field<string>;
  /** Since Talos v1.14. */
  readonly protocol?: Field<"Do53" | "DoT" | "DoH">;
  /** Since Talos v1.14. */
  readonly tlsServerName?: Field<string>;
}

export interface ResolverSearchDomainsSection extends Section {
  readonly domains?: Field<List<string>>;
  readonly disableDefault?: Field<boolean>;
}

export interface ResolverHostDNSSection extends Section {
  readonly enabled?: Field<boolean>;
  readonly forwardKubeDNSToHost?: Field<boolean>;
  readonly resolveMemberNames?: Field<boolean>;
}

/** Since Talos v1.13. */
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

/** Since Talos v1.12. */
export interface StaticHostConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "StaticHostConfig";
  readonly name: string;
  readonly hostnames?: Field<List<string>>;
}

/** Since Talos v1.13. */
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

/** Since Talos v1.12. */
export interface TimeSyncConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "TimeSyncConfig";
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly bootTimeout?: Field<string>;
  readonly ntp?: TimeSyncNtpSection | null;
  readonly ptp?: TimeSyncPtpSection | null;
}

export interface TimeSyncNtpSection extends Section {
  readonly servers?: Field<List<string>>;
  /** Since Talos v1.14. */
  readonly useNTS?: Field<boolean>;
}

export interface TimeSyncPtpSection extends Section {
  readonly devices?: Field<List<string>>;
}

/** Since Talos v1.13. */
export interface EnvironmentConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "EnvironmentConfig";
  readonly variables?: Field<Dictionary<Text>>;
}

/** Since Talos v1.14. */
export interface EtcFileConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "EtcFileConfig";
  readonly name: string;
  /** A file mode, such as `0o644`. */
  readonly mode?: Field<number>;
  readonly contents?: Field<string>;
}

/** Since Talos v1.5. */
export interface EventSinkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "EventSinkConfig";
  readonly endpoint?: Field<string>;
}

/** Since Talos v1.14. */
export interface KernelModuleConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KernelModuleConfig";
  readonly name: string;
  readonly parameters?: Field<List<string>>;
}

/** Since Talos v1.5. */
export interface KmsgLogConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "KmsgLogConfig";
  readonly name: string;
  /** A URL. */
  readonly url?: Field<string>;
}

/** Since Talos v1.12. */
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

/** Since Talos v1.10. */
export interface PCIDriverRebindConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "PCIDriverRebindConfig";
  readonly name: string;
  readonly targetDriver?: Field<string>;
}

/** Since Talos v1.14. */
export interface SecurityProfileConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SecurityProfileConfig";
  readonly workloadIsolation?: Field<boolean>;
}

/** Since Talos v1.5. */
export interface SideroLinkConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SideroLinkConfig";
  /** A URL. */
  readonly apiUrl?: Field<string>;
  /** Secret. Since Talos v1.10. */
  readonly uniqueToken?: Field<string>;
}

/** Since Talos v1.14. */
export interface SysctlConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SysctlConfig";
  readonly params?: Field<Dictionary<Text>>;
}

/** Since Talos v1.14. */
export interface SysfsConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SysfsConfig";
  readonly params?: Field<Dictionary<Text>>;
}

/** Since Talos v1.8. */
export interface TrustedRootsConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "TrustedRootsConfig";
  readonly name: string;
  readonly certificates?: Field<string>;
}

/** Since Talos v1.14. */
export interface UdevRulesConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "UdevRulesConfig";
  readonly rules?: Field<List<string>>;
}

/** Since Talos v1.14. */
export interface UnattendedInstallConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "UnattendedInstallConfig";
  readonly reboot?: Field<boolean>;
  readonly installer?: UnattendedInstallInstallerSection | null;
  readonly provisioning?: UnattendedInstallProvisioningSection | null;
}

export interface UnattendedInstallInstallerSection extends Section {
  readonly image?: Field<string>;
}

export interface UnattendedInstallProvisioningSection extends Section {
  readonly diskSelector?: ProvisioningDiskSelectorSection | null;
  readonly wipe?: Field<boolean>;
}

export interface ProvisioningDiskSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

/** Since Talos v1.7. */
export interface WatchdogTimerConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "WatchdogTimerConfig";
  readonly device?: Field<string>;
  /** A duration, such as `1m30s`. */
  readonly timeout?: Field<string>;
}

/** Since Talos v1.11. */
export interface ExistingVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ExistingVolumeConfig";
  readonly name: string;
  readonly discovery?: ExistingVolumeDiscoverySection | null;
  readonly mount?: ExistingVolumeMountSection | null;
  /** Since Talos v1.14. */
  readonly trim?: ExistingVolumeTrimSection | null;
  /** Since Talos v1.14. */
  readonly scrub?: ExistingVolumeTrimSection | null;
}

export interface ExistingVolumeDiscoverySection extends Section {
  readonly volumeSelector?: DiscoveryVolumeSelectorSection | null;
}

export interface DiscoveryVolumeSelectorSection extends Section {
  /** A CEL expression. A patch of this document that leaves it out erases it. */
  readonly match?: Field<string>;
}

export interface ExistingVolumeMountSection extends Section {
  readonly readOnly?: Field<boolean>;
  /** Since Talos v1.13. */
  readonly disableAccessTime?: Field<boolean>;
  /** Since Talos v1.13. */
  readonly secure?: Field<boolean>;
}

export interface ExistingVolumeTrimSection extends Section {
  readonly enabled?: Field<boolean>;
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** Since Talos v1.13. */
export interface ExternalVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ExternalVolumeConfig";
  readonly name: string;
  readonly filesystemType?: Field<"none" | "xfs" | "vfat" | "ext4" | "iso9660" | "swap" | "virtiofs" | "btrfs">;
  readonly mount?: ExternalVolumeMountSection | null;
}

export interface ExternalVolumeMountSection extends Section {
  readonly readOnly?: Field<boolean>;
  readonly disableAccessTime?: Field<boolean>;
  readonly secure?: Field<boolean>;
  readonly virtiofs?: MountVirtiofsSection | null;
}

export interface MountVirtiofsSection extends Section {
  readonly tag?: Field<string>;
}

/** Since Talos v1.14. */
export interface FilesystemScrubConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "FilesystemScrubConfig";
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** Since Talos v1.14. */
export interface FilesystemTrimConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "FilesystemTrimConfig";
  /** A duration, such as `1m30s`. */
  readonly interval?: Field<string>;
}

/** Since Talos v1.14. */
export interface LVMLogicalVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "LVMLogicalVolumeConfig";
  readonly name: string;
  readonly type?: Field<"linear" | "raid1" | "raid0" | "raid10">;
  readonly mirrors?: Field<number>;
  readonly stripes?: Field<number>;
  readonly provisioning?: LVMLogicalVolumeProvisioningSection | null;
}

export interface LVMLogicalVolumeProvisioningSection extends Section {
  readonly volumeGroup?: Field<string>;
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minSize?: Field<number | string>;
  /** A size or a percentage, such as `10GiB` or `50%`. */
  readonly maxSize?: Field<number | string>;
}

/** Since Talos v1.14. */
export interface LVMVolumeGroupConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "LVMVolumeGroupConfig";
  readonly name: string;
  readonly provisioning?: LVMVolumeGroupProvisioningSection | null;
}

export interface LVMVolumeGroupProvisioningSection extends Section {
  readonly volumeSelector?: DiscoveryVolumeSelectorSection | null;
}

/** Since Talos v1.14. */
export interface RAIDArrayConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RAIDArrayConfig";
  readonly name: string;
  readonly level?: Field<"raid1">;
  readonly metadata?: Field<"1.0" | "1.2">;
  readonly provisioning?: RAIDArrayProvisioningSection | null;
}

export interface RAIDArrayProvisioningSection extends Section {
  readonly volumeSelector?: DiscoveryVolumeSelectorSection | null;
}

/** Since Talos v1.11. */
export interface RawVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RawVolumeConfig";
  readonly name: string;
  readonly provisioning?: RawVolumeProvisioningSection | null;
  readonly encryption?: RawVolumeEncryptionSection | null;
}

export interface RawVolumeProvisioningSection extends Section {
  readonly diskSelector?: DiscoveryVolumeSelectorSection | null;
  readonly grow?: Field<boolean>;
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minSize?: Field<number | string>;
  /** A size or a percentage, such as `10GiB` or `50%`. */
  readonly maxSize?: Field<number | string>;
}

export interface RawVolumeEncryptionSection extends Section {
  readonly provider?: Field<"none" | "luks2">;
  readonly keys?: Field<List<EncryptionKeysSection>>;
  readonly cipher?: Field<string>;
  readonly keySize?: Field<number | bigint>;
  readonly blockSize?: Field<number | bigint>;
  readonly options?: Field<List<string>>;
  /** Since Talos v1.14. */
  readonly allowDiscards?: Field<boolean>;
}

export interface EncryptionKeysSection extends Section {
  readonly slot?: Field<number | bigint>;
  readonly static?: EncryptionKeysStaticSection | null;
  readonly nodeID?: Section | null;
  readonly kms?: EncryptionKeysKmsSection | null;
  readonly tpm?: EncryptionKeysTpmSection | null;
  /** Since Talos v1.11. */
  readonly lockToState?: Field<boolean>;
}

export interface EncryptionKeysStaticSection extends Section {
  /** Secret. */
  readonly passphrase?: Field<string>;
}

export interface EncryptionKeysKmsSection extends Section {
  readonly endpoint?: Field<string>;
}

export interface EncryptionKeysTpmSection extends Section {
  /** Since Talos v1.12. */
  readonly options?: TpmOptionsSection | null;
  readonly checkSecurebootStatusOnEnroll?: Field<boolean>;
}

export interface TpmOptionsSection extends Section {
  readonly pcrs?: Field<List<number | bigint>>;
}

/** Since Talos v1.11. */
export interface SwapVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "SwapVolumeConfig";
  readonly name: string;
  readonly provisioning?: RawVolumeProvisioningSection | null;
  readonly encryption?: RawVolumeEncryptionSection | null;
}

/** Since Talos v1.10. */
export interface UserVolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "UserVolumeConfig";
  readonly name: string;
  /** Since Talos v1.12. */
  readonly volumeType?: Field<"partition" | "disk" | "tmpfs" | "directory" | "symlink" | "overlay" | "external">;
  readonly provisioning?: RawVolumeProvisioningSection | null;
  readonly filesystem?: UserVolumeFilesystemSection | null;
  readonly encryption?: RawVolumeEncryptionSection | null;
  /** Since Talos v1.13. */
  readonly mount?: UserVolumeMountSection | null;
  /** Since Talos v1.14. */
  readonly trim?: ExistingVolumeTrimSection | null;
  /** Since Talos v1.14. */
  readonly scrub?: ExistingVolumeTrimSection | null;
}

export interface UserVolumeFilesystemSection extends Section {
  readonly type?: Field<"none" | "xfs" | "vfat" | "ext4" | "iso9660" | "swap" | "virtiofs" | "btrfs">;
  /** Since Talos v1.11. */
  readonly projectQuotaSupport?: Field<boolean>;
  /** Since Talos v1.14. */
  readonly xfs?: FilesystemXfsSection | null;
}

export interface FilesystemXfsSection extends Section {
  /** A size, such as `10GiB`. A patch of this document that leaves it out erases it. */
  readonly minAllocationGroupSize?: Field<number | string>;
}

export interface UserVolumeMountSection extends Section {
  readonly disableAccessTime?: Field<boolean>;
  readonly secure?: Field<boolean>;
}

/** Since Talos v1.8. */
export interface VolumeConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "VolumeConfig";
  readonly name: string;
  readonly provisioning?: RawVolumeProvisioningSection | null;
  /** Since Talos v1.14. */
  readonly filesystem?: VolumeFilesystemSection | null;
  /** Since Talos v1.11. */
  readonly encryption?: RawVolumeEncryptionSection | null;
  /** Since Talos v1.13. */
  readonly mount?: VolumeMountSection | null;
  /** Since Talos v1.14. */
  readonly trim?: ExistingVolumeTrimSection | null;
  /** Since Talos v1.14. */
  readonly scrub?: ExistingVolumeTrimSection | null;
}

export interface VolumeFilesystemSection extends Section {
  /** Since Talos v1.14. */
  readonly xfs?: FilesystemXfsSection | null;
}

export interface VolumeMountSection extends Section {
  readonly secure?: Field<boolean>;
  /** Since Talos v1.14. */
  readonly disableAccessTime?: Field<boolean>;
}

/** Since Talos v1.11. */
export interface ZswapConfig extends Section {
  readonly apiVersion: "v1alpha1";
  readonly kind: "ZswapConfig";
  readonly maxPoolPercent?: Field<number | bigint>;
  readonly shrinkerEnabled?: Field<boolean>;
}
