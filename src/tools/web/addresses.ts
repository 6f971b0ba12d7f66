import { lookup } from "node:dns";
import { BlockList, isIPv6, type LookupFunction } from "node:net";

/** What the internet does not route: this machine, its networks, and the ranges that tunnel into them. */
const PRIVATE_RANGES = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"],
  ...["192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3"],
  ...["::/96", "64:ff9b:1::/48", "2002::/16", "fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8"],
];
const PRIVATE_NAME = /^[^.]+\.?$|\.(?:localhost|local|internal|lan|home\.arpa|test)\.?$/;

const privateAddresses = new BlockList();
for (const range of PRIVATE_RANGES) {
  const [network = "", bits] = range.split("/");
  privateAddresses.addSubnet(network, Number(bits), isIPv6(network) ? "ipv6" : "ipv4");
  // The same range behind a NAT64 gateway.
  if (!isIPv6(network)) privateAddresses.addSubnet(`64:ff9b::${network}`, 96 + Number(bits), "ipv6");
}

/** Approving a name covers a private address only when the name itself shows that it is private. */
export function mayConnect(hostname: string, address: string): boolean {
  return PRIVATE_NAME.test(hostname) || !privateAddresses.check(address, isIPv6(address) ? "ipv6" : "ipv4");
}

/** Judges the very addresses that the connection uses, so a name cannot change its answer after the check. */
export const guardedLookup: LookupFunction = (hostname, options, done) => {
  lookup(hostname, options, (error, found, family) => {
    if (error) return done(error, found, family);
    const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
    const barred = addresses.find((address) => !mayConnect(hostname, address));
    done(barred ? new Error(`it leads to the private address ${barred}, which was not approved`) : null, found, family);
  });
};

/** The approved host again, or its usual upgrade to https. */
export function isSameHost(approved: URL, next: URL): boolean {
  return next.host === approved.host && (next.protocol === approved.protocol || next.protocol === "https:");
}
