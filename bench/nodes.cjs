// What makes each benchmarked node distinct.
exports.addressOf = (index) => `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}`;

exports.patchOf = (index) => `machine:
  certSANs: [node-${index}.example.com]
  env:
    RACK: r${index % 40}
  network:
    interfaces:
      - interface: eth0
        addresses: [${exports.addressOf(index + 1)}/8]
`;
