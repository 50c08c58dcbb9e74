export { discover, type HandlerDescription } from './discovery.js';
export { type CallOptions, callHandler } from './exchange.js';
export { HttpTransport, type HttpTransportOptions } from './http-transport.js';
export { inProcessTransport, moduleTransport } from './in-process.js';
export { ExtensionRegistry, type ExtensionSource, type ObservedCall, type RegistryOptions } from './registry.js';
export { directTransport, type ServiceTarget, serviceProxyTransport, type Target, urlOf } from './target.js';
export { CallError, FailureReply, type RawReply, type Transport } from './transport.js';
