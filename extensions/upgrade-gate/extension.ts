import { upgradeGate } from './gate.js';

export default upgradeGate(() => new Date());
