import { BlockList, isIP } from 'node:net';
import { parseUrl } from '../model/base-url';

/** Where a connection goes. `host` is lower case, and an IPv6 address has no brackets. */
export interface Endpoint {
  host: string;
  port: number;
}

/** The ports that Midstream listens on. No connection that leaves the proxy may reach one. */
export type OwnPorts = Map<number, 'proxy' | 'page'>;

export function endpointOf(url: URL): Endpoint {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return { host, port: Number(url.port) || (url.protocol === 'https:' ? 443 : 80) };
}

export const bracketed = (host: string): string => (isIP(host) === 6 ? `[${host}]` : host);
export const authorityOf = ({ host, port }: Endpoint): string => `${bracketed(host)}:${port}`;

/** Reads `host` or `host:port`. The URL parser gives every spelling of an address, such as `0x7f.1`, its usual one. */
export function parseAuthority(authority: string): Endpoint | null {
  const url = /[/?#@\\]/.test(authority) ? null : parseUrl(`https://${authority}`);
  return url && endpointOf(url);
}

export function isLoopback(host: string): boolean {
  if (!isIP(host)) return /(^|\.)localhost\.?$/.test(host);
  return /^((::ffff:)?127\.|::ffff:7f[\da-f]{2}:[\da-f]+$|::1$)/.test(host);
}

/** To listen here is to listen everywhere, and to connect here is to connect to loopback. */
export const isUnspecified = (host: string): boolean => ['0.0.0.0', '::', '::ffff:0:0'].includes(host);

export const isThisMachine = (host: string): boolean => isLoopback(host) || isUnspecified(host);

/** A pattern is a host, `host:port` or a URL. `*` in it stands for any characters. */
export function matchesHost(pattern: string, endpoint: Endpoint): boolean {
  const wanted = pattern
    .trim()
    .toLowerCase()
    .replace(/^[a-z]+:\/\/|\/.*$/g, '');
  const glob = new RegExp(`^${wanted.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`);
  const host = endpoint.host.replace(/\.$/, '');
  return [host, bracketed(host), authorityOf({ host, port: endpoint.port })].some((name) => glob.test(name));
}

/** Whether a host is an address within a range such as `10.0.0.0/8`. False for anything that is not a range. */
export function isInRange(range: string, host: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(network);
  if (!version || version !== isIP(host) || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(host, family);
}
