// Generated from proto/ by `npm run generate`. Do not edit.
// Each message as it reads after decoding: 64-bit numbers are text, and an absent message is null.

/** Each method's request and reply. */
export interface Methods {
  "cluster.ClusterService/HealthCheck": [ClusterHealthCheckRequest, ClusterHealthCheckProgress];
  "cosi.resource.State/Get": [CosiResourceGetRequest, CosiResourceReply];
  "cosi.resource.State/List": [CosiResourceListRequest, CosiResourceReply];
  "cosi.resource.State/Watch": [CosiResourceWatchRequest, CosiResourceWatchReply];
  "machine.ImageService/Pull": [MachinePullRequest, MachinePullReply];
  "machine.LifecycleService/Upgrade": [MachineLifecycleUpgradeRequest, MachineLifecycleUpgradeReply];
  "machine.MachineService/ApplyConfiguration": [MachineApplyRequest, MachineApplyReply];
  "machine.MachineService/Bootstrap": [MachineBootstrapRequest, MachinePlainReply];
  "machine.MachineService/Containers": [MachineContainersRequest, MachineContainersReply];
  "machine.MachineService/EtcdForfeitLeadership": [GoogleProtobufEmpty, MachineEtcdForfeitReply];
  "machine.MachineService/EtcdLeaveCluster": [GoogleProtobufEmpty, MachinePlainReply];
  "machine.MachineService/EtcdMemberList": [MachineEtcdMemberListRequest, MachineEtcdMemberListReply];
  "machine.MachineService/EtcdRecover": [CommonData, MachinePlainReply];
  "machine.MachineService/EtcdRemoveMemberByID": [MachineEtcdRemoveMemberRequest, MachinePlainReply];
  "machine.MachineService/EtcdSnapshot": [GoogleProtobufEmpty, CommonData];
  "machine.MachineService/EtcdStatus": [GoogleProtobufEmpty, MachineEtcdStatusReply];
  "machine.MachineService/Events": [MachineEventsRequest, MachineEvent];
  "machine.MachineService/ImagePull": [MachineLegacyPullRequest, MachinePlainReply];
  "machine.MachineService/Kubeconfig": [GoogleProtobufEmpty, CommonData];
  "machine.MachineService/List": [MachineListRequest, MachineFileInfo];
  "machine.MachineService/MetaDelete": [MachineMetaDeleteRequest, MachinePlainReply];
  "machine.MachineService/MetaWrite": [MachineMetaWriteRequest, MachinePlainReply];
  "machine.MachineService/Read": [MachineReadRequest, CommonData];
  "machine.MachineService/Reboot": [MachineRebootRequest, MachineActorReply];
  "machine.MachineService/Reset": [MachineResetRequest, MachineActorReply];
  "machine.MachineService/ServiceList": [GoogleProtobufEmpty, MachineServiceListReply];
  "machine.MachineService/Upgrade": [MachineUpgradeRequest, MachineUpgradeReply];
  "machine.MachineService/Version": [GoogleProtobufEmpty, MachineVersionReply];
  "storage.StorageService/Disks": [GoogleProtobufEmpty, StorageDisksReply];
}
export interface GoogleProtobufAny {
  type_url: string;
  value: Buffer;
}
export interface ClusterHealthCheckProgress {
  metadata: CommonMetadata | null;
  message: string;
}
export interface ClusterHealthCheckRequest {
  waitTimeout: GoogleProtobufDuration | null;
}
export type CommonContainerdInstanceDriver = "CONTAINERD" | "CRI";
export type CommonContainerdInstanceNamespace = "NS_UNKNOWN" | "NS_SYSTEM" | "NS_CRI";
export interface CommonContainerdInstance {
  driver: CommonContainerdInstanceDriver;
  namespace: CommonContainerdInstanceNamespace;
}
export interface CommonData {
  metadata: CommonMetadata | null;
  bytes: Buffer;
}
export interface CommonMetadata {
  hostname: string;
  error: string;
  status: CommonStatus | null;
}
export interface CommonStatus {
  code: number;
  message: string;
}
export interface CosiResourceGetRequest {
  namespace: string;
  type: string;
  id: string;
}
export interface CosiResourceListRequest {
  namespace: string;
  type: string;
}
export interface CosiResourceReply {
  resource: CosiResourceResource | null;
}
export interface CosiResourceResourceMetadata {
  namespace: string;
  type: string;
  id: string;
  version: string;
  phase: string;
  created: GoogleProtobufTimestamp | null;
  updated: GoogleProtobufTimestamp | null;
  annotations: { [key: string]: string };
}
export interface CosiResourceResourceSpec {
  protoSpec: Buffer;
  yamlSpec: string;
}
export interface CosiResourceResource {
  metadata: CosiResourceResourceMetadata | null;
  spec: CosiResourceResourceSpec | null;
}
export type CosiResourceWatchReplyEventType = "CREATED" | "UPDATED" | "DESTROYED" | "BOOTSTRAPPED" | "ERRORED" | "NOOP";
export interface CosiResourceWatchReplyEvent {
  resource: CosiResourceResource | null;
  eventType: CosiResourceWatchReplyEventType;
  error?: string;
}
export interface CosiResourceWatchReply {
  event: CosiResourceWatchReplyEvent[];
}
export interface CosiResourceWatchRequestOptions {
  bootstrapContents: boolean;
}
export interface CosiResourceWatchRequest {
  namespace: string;
  type: string;
  id?: string;
  options: CosiResourceWatchRequestOptions | null;
  apiVersion: number;
}
export interface GoogleProtobufDuration {
  seconds: string;
  nanos: number;
}
export type GoogleProtobufEmpty = Record<never, never>;
export interface GoogleProtobufListValue {
  values: GoogleProtobufValue[];
}
export type GoogleProtobufNullValue = "NULL_VALUE";
export interface GoogleProtobufStruct {
  fields: { [key: string]: GoogleProtobufValue };
}
export interface GoogleProtobufTimestamp {
  seconds: string;
  nanos: number;
}
export interface GoogleProtobufValue {
  nullValue?: GoogleProtobufNullValue;
  numberValue?: number;
  stringValue?: string;
  boolValue?: boolean;
  structValue?: GoogleProtobufStruct | null;
  listValue?: GoogleProtobufListValue | null;
}
export interface MachineActorReplyItem {
  metadata: CommonMetadata | null;
  actorId: string;
}
export interface MachineActorReply {
  messages: MachineActorReplyItem[];
}
export interface MachineApplyReplyItem {
  metadata: CommonMetadata | null;
  warnings: string[];
  mode: MachineApplyRequestMode;
  modeDetails: string;
}
export interface MachineApplyReply {
  messages: MachineApplyReplyItem[];
}
export type MachineApplyRequestMode = "REBOOT" | "AUTO" | "NO_REBOOT" | "STAGED" | "TRY";
export interface MachineApplyRequest {
  data: Buffer;
  mode: MachineApplyRequestMode;
  dryRun: boolean;
  tryModeTimeout: GoogleProtobufDuration | null;
}
export interface MachineBootstrapRequest {
  recoverEtcd: boolean;
  recoverSkipHashCheck: boolean;
}
export interface MachineContainersReplyContainer {
  namespace: string;
  id: string;
  image: string;
  status: string;
  podId: string;
  name: string;
}
export interface MachineContainersReplyItem {
  metadata: CommonMetadata | null;
  containers: MachineContainersReplyContainer[];
}
export interface MachineContainersReply {
  messages: MachineContainersReplyItem[];
}
export interface MachineContainersRequest {
  namespace: string;
  driver: CommonContainerdInstanceDriver;
}
export interface MachineEtcdForfeitReplyItem {
  metadata: CommonMetadata | null;
  member: string;
}
export interface MachineEtcdForfeitReply {
  messages: MachineEtcdForfeitReplyItem[];
}
export interface MachineEtcdMemberListReplyItem {
  metadata: CommonMetadata | null;
  members: MachineEtcdMemberListReplyMember[];
}
export interface MachineEtcdMemberListReplyMember {
  id: string;
  hostname: string;
  peerUrls: string[];
  clientUrls: string[];
  isLearner: boolean;
}
export interface MachineEtcdMemberListReply {
  messages: MachineEtcdMemberListReplyItem[];
}
export interface MachineEtcdMemberListRequest {
  queryLocal: boolean;
}
export interface MachineEtcdRemoveMemberRequest {
  memberId: string;
}
export interface MachineEtcdStatusReplyItem {
  metadata: CommonMetadata | null;
  memberStatus: MachineEtcdStatusReplyMemberStatus | null;
}
export interface MachineEtcdStatusReplyMemberStatus {
  dbSize: string;
  leader: string;
  errors: string[];
  isLearner: boolean;
  memberId: string;
}
export interface MachineEtcdStatusReply {
  messages: MachineEtcdStatusReplyItem[];
}
export interface MachineEvent {
  metadata: CommonMetadata | null;
  data: GoogleProtobufAny | null;
  id: string;
  actorId: string;
}
export interface MachineEventsRequest {
  tailEvents: number;
  tailId: string;
  tailSeconds: number;
  withActorId: string;
}
export interface MachineFileInfo {
  metadata: CommonMetadata | null;
  name: string;
  isDir: boolean;
  relativeName: string;
}
export interface MachineLegacyPullRequest {
  namespace: CommonContainerdInstanceNamespace;
  reference: string;
}
export interface MachineLifecycleUpgradeReplyProgress {
  message?: string;
  exitCode?: number;
}
export interface MachineLifecycleUpgradeReply {
  progress: MachineLifecycleUpgradeReplyProgress | null;
}
export interface MachineLifecycleUpgradeRequestSource {
  imageName: string;
}
export interface MachineLifecycleUpgradeRequest {
  containerd: CommonContainerdInstance | null;
  source: MachineLifecycleUpgradeRequestSource | null;
}
export interface MachineListRequest {
  root: string;
}
export type MachineMachineStatusEventStage =
  | "UNKNOWN"
  | "BOOTING"
  | "INSTALLING"
  | "MAINTENANCE"
  | "RUNNING"
  | "REBOOTING"
  | "SHUTTING_DOWN"
  | "RESETTING"
  | "UPGRADING";
export interface MachineMachineStatusEventCondition {
  name: string;
  reason: string;
}
export interface MachineMachineStatusEventStatus {
  ready: boolean;
  unmetConditions: MachineMachineStatusEventCondition[];
}
export interface MachineMachineStatusEvent {
  stage: MachineMachineStatusEventStage;
  status: MachineMachineStatusEventStatus | null;
}
export interface MachineMetaDeleteRequest {
  key: number;
}
export interface MachineMetaWriteRequest {
  key: number;
  value: Buffer;
}
export interface MachinePlainReplyItem {
  metadata: CommonMetadata | null;
}
export interface MachinePlainReply {
  messages: MachinePlainReplyItem[];
}
export interface MachinePullReply {
  name: string;
}
export interface MachinePullRequest {
  containerd: CommonContainerdInstance | null;
  imageRef: string;
}
export interface MachineReadRequest {
  path: string;
}
export type MachineRebootRequestMode = "DEFAULT" | "POWERCYCLE" | "FORCE";
export interface MachineRebootRequest {
  mode: MachineRebootRequestMode;
}
export type MachineResetRequestMode = "ALL" | "SYSTEM_DISK" | "USER_DISKS";
export interface MachineResetRequestPartition {
  label: string;
  wipe: boolean;
}
export interface MachineResetRequest {
  graceful: boolean;
  reboot: boolean;
  systemPartitionsToWipe: MachineResetRequestPartition[];
  userDisksToWipe: string[];
  mode: MachineResetRequestMode;
}
export type MachineSequenceEventAction = "NOOP" | "START" | "STOP";
export type MachineSequenceEventErrorCode = "FATAL" | "LOCKED" | "CANCELED";
export interface MachineSequenceEventError {
  code: MachineSequenceEventErrorCode;
  message: string;
}
export interface MachineSequenceEvent {
  sequence: string;
  action: MachineSequenceEventAction;
  error: MachineSequenceEventError | null;
}
export interface MachineServiceListReplyHealth {
  unknown: boolean;
  healthy: boolean;
  lastMessage: string;
  lastChange: GoogleProtobufTimestamp | null;
}
export interface MachineServiceListReplyItem {
  metadata: CommonMetadata | null;
  services: MachineServiceListReplyService[];
}
export interface MachineServiceListReplyService {
  id: string;
  state: string;
  events: MachineServiceListReplyServiceEvents | null;
  health: MachineServiceListReplyHealth | null;
}
export interface MachineServiceListReplyServiceEvent {
  msg: string;
  state: string;
  ts: GoogleProtobufTimestamp | null;
}
export interface MachineServiceListReplyServiceEvents {
  events: MachineServiceListReplyServiceEvent[];
}
export interface MachineServiceListReply {
  messages: MachineServiceListReplyItem[];
}
export type MachineTaskEventAction = "START" | "STOP";
export interface MachineTaskEvent {
  task: string;
  action: MachineTaskEventAction;
}
export interface MachineUpgradeReplyItem {
  metadata: CommonMetadata | null;
  ack: string;
  actorId: string;
}
export interface MachineUpgradeReply {
  messages: MachineUpgradeReplyItem[];
}
export type MachineUpgradeRequestRebootMode = "DEFAULT" | "POWERCYCLE";
export interface MachineUpgradeRequest {
  image: string;
  preserve: boolean;
  stage: boolean;
  force: boolean;
  rebootMode: MachineUpgradeRequestRebootMode;
}
export interface MachineVersionReplyBuild {
  tag: string;
  sha: string;
  os: string;
  arch: string;
}
export interface MachineVersionReplyFeatures {
  rbac: boolean;
}
export interface MachineVersionReplyItem {
  metadata: CommonMetadata | null;
  version: MachineVersionReplyBuild | null;
  platform: MachineVersionReplyPlatform | null;
  features: MachineVersionReplyFeatures | null;
}
export interface MachineVersionReplyPlatform {
  name: string;
  mode: string;
}
export interface MachineVersionReply {
  messages: MachineVersionReplyItem[];
}
export interface SpecsAddressStatus {
  address: SpecsPrefix | null;
  linkName: string;
  family: number;
  scope: number;
  flags: number;
}
export interface SpecsControllerManagerConfig {
  enabled: boolean;
  image: string;
  podCidrs: string[];
  serviceCidrs: string[];
}
export interface SpecsDisk {
  size: string;
  ioSize: string;
  sectorSize: string;
  readonly: boolean;
  model: string;
  serial: string;
  modalias: string;
  wwid: string;
  busPath: string;
  subSystem: string;
  transport: string;
  rotational: boolean;
  cdrom: boolean;
  devPath: string;
  prettySize: string;
  secondaryDisks: string[];
  uuid: string;
  symlinks: string[];
  firmwareVersion: string;
}
export interface SpecsEtcdMember {
  memberId: string;
}
export interface SpecsExtensionStatusMetadata {
  name: string;
  version: string;
}
export interface SpecsExtensionStatus {
  metadata: SpecsExtensionStatusMetadata | null;
}
export interface SpecsHostnameStatus {
  hostname: string;
  domainname: string;
}
export interface SpecsIdentity {
  nodeId: string;
}
export interface SpecsKubeletSpec {
  image: string;
}
export interface SpecsLinkStatus {
  index: number;
  type: number;
  linkIndex: number;
  flags: number;
  hardwareAddr: Buffer;
  broadcastAddr: Buffer;
  mtu: number;
  queueDisc: string;
  masterIndex: number;
  operationalState: number;
  kind: string;
  slaveKind: string;
  busPath: string;
  pciid: string;
  driver: string;
  driverVersion: string;
  firmwareVersion: string;
  productId: string;
  vendorId: string;
  product: string;
  vendor: string;
  linkState: boolean;
  speedMegabits: string;
  port: number;
  duplex: number;
  permanentAddr: Buffer;
  alias: string;
  altNames: string[];
}
export interface SpecsMachineConfig {
  yamlMarshalled: Buffer;
}
export interface SpecsManifestItem {
  object: GoogleProtobufStruct | null;
}
export interface SpecsManifest {
  items: SpecsManifestItem[];
}
export type SpecsMemberType = "UNKNOWN" | "INIT" | "CONTROLPLANE" | "WORKER";
export interface SpecsMemberIp {
  ip: Buffer;
}
export interface SpecsMember {
  nodeId: string;
  addresses: SpecsMemberIp[];
  hostname: string;
  machineType: SpecsMemberType;
  operatingSystem: string;
}
export interface SpecsMetaKey {
  value: string;
}
export interface SpecsNodeAddress {
  addresses: SpecsPrefix[];
}
export interface SpecsNodename {
  nodename: string;
  skipNodeRegistration: boolean;
}
export interface SpecsPlatformMetadata {
  platform: string;
  hostname: string;
  region: string;
  zone: string;
  instanceType: string;
  instanceId: string;
  providerId: string;
  spot: boolean;
  internalDns: string;
  externalDns: string;
  tags: { [key: string]: string };
}
export interface SpecsPrefix {
  ip: Buffer;
  prefixLength: number;
}
export type SpecsResourceDefinitionSensitivity = "NON_SENSITIVE" | "SENSITIVE";
export interface SpecsResourceDefinitionColumn {
  name: string;
  jsonPath: string;
}
export interface SpecsResourceDefinition {
  resourceType: string;
  displayType: string;
  defaultNamespace: string;
  aliases: string[];
  allAliases: string[];
  printColumns: SpecsResourceDefinitionColumn[];
  sensitivity: SpecsResourceDefinitionSensitivity;
}
export interface SpecsSecurityState {
  secureBoot: boolean;
  bootedWithUki: boolean;
}
export interface SpecsStaticPodStatus {
  podStatus: GoogleProtobufStruct | null;
}
export interface SpecsSystemDisk {
  diskId: string;
  devPath: string;
}
export interface SpecsSystemInformation {
  manufacturer: string;
  productName: string;
  version: string;
  serialNumber: string;
  uuid: string;
  wakeUpType: string;
  skuNumber: string;
}
export type SpecsUnattendedInstallStatusPhase =
  "PENDING" | "INSTALLING" | "INSTALLED" | "WAITING_FOR_REBOOT" | "FAILED";
export interface SpecsUnattendedInstallStatus {
  image: string;
  phase: SpecsUnattendedInstallStatusPhase;
  error: string;
}
export type SpecsVolumeStatusEncryption = "NONE" | "LUKS2";
export type SpecsVolumeStatusPhase =
  "WAITING" | "FAILED" | "MISSING" | "LOCATED" | "PROVISIONED" | "PREPARED" | "READY" | "CLOSED";
export type SpecsVolumeStatusType = "PARTITION" | "DISK" | "TMPFS" | "DIRECTORY" | "SYMLINK" | "OVERLAY" | "EXTERNAL";
export interface SpecsVolumeStatus {
  phase: SpecsVolumeStatusPhase;
  location: string;
  errorMessage: string;
  parentLocation: string;
  encryptionProvider: SpecsVolumeStatusEncryption;
  type: SpecsVolumeStatusType;
  configuredEncryptionKeys: string[];
}
export type StorageDisksReplyType = "UNKNOWN" | "SSD" | "HDD" | "NVME" | "SD" | "CD";
export interface StorageDisksReplyDisk {
  size: string;
  model: string;
  deviceName: string;
  serial: string;
  wwid: string;
  type: StorageDisksReplyType;
  systemDisk: boolean;
  readonly: boolean;
}
export interface StorageDisksReplyItem {
  metadata: CommonMetadata | null;
  disks: StorageDisksReplyDisk[];
}
export interface StorageDisksReply {
  messages: StorageDisksReplyItem[];
}
