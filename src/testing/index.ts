export {
  type Certificate,
  type CertificateRequest,
  createCertificateAuthority,
  issueCertificate,
  selfSignedCertificate,
} from '../pki/index.js';
export type { BinaryName } from './binaries/catalog.js';
export { type FindBinaryOptions, findBinary } from './binaries/find-binary.js';
export { type ControlPlane, type ControlPlaneOptions, startControlPlane } from './control-plane.js';
export { writeCertificate } from './credentials.js';
export { freePort } from './free-port.js';
export {
  type CustomResourceDefinitionLike,
  installCrds,
  installWebhooks,
  type WebhookOptions,
  type WebhookRegistration,
} from './install.js';
export { type ManagedProcess, type ProcessOptions, startProcess } from './process.js';
export type { RawRequest } from './raw-request.js';
export { type WaitOptions, waitFor } from './wait-for.js';
