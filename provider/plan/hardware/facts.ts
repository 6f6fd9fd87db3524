// What a machine tells of its disks, links and addresses. A selector sees every field, under its snake_case name.

/** Talos's Disk resource. */
export interface DiskFacts {
  /** Such as `/dev/sda`. */
  readonly devPath: string;
  /** In bytes. */
  readonly size: number;
  readonly prettySize: string;
  readonly readonly: boolean;
  readonly cdrom: boolean;
  readonly model: string;
  readonly serial: string;
  /** Empty for a loop or device-mapper device. */
  readonly transport: string;
  /** Talos tells them from 1.10. */
  readonly symlinks: readonly string[];
}

/** Talos's LinkStatus resource. */
export interface LinkFacts {
  readonly name: string;
  readonly physical: boolean;
  /** Such as `bond`, for a member of one. */
  readonly slaveKind: string;
  readonly hardwareAddr: string;
  readonly permanentAddr: string;
  readonly busPath: string;
  readonly pciid: string;
  readonly driver: string;
  readonly altNames: readonly string[];
}

/** Talos's AddressStatus resource. */
export interface AddressFacts {
  /** With its prefix length. */
  readonly address: string;
  readonly linkName: string;
}

/** A list that the machine does not give is left out, and the checks that need it are skipped. */
export interface Hardware {
  /** In the order in which a selector tries them. */
  readonly disks?: readonly DiskFacts[];
  readonly links?: readonly LinkFacts[];
  readonly addresses?: readonly AddressFacts[];
  /** Talos is on a disk already, or runs in a container, so the install disk is not used. */
  readonly isInstalled: boolean;
  /** Its platform may give it addresses that no config names. */
  readonly isCloud?: boolean;
}
