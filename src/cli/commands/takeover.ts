import type { Command } from 'commander';
import { clusterCommand, switchCommand } from '../operations.js';

export function command(): Command {
  return switchCommand(
    clusterCommand('takeover', "Take the fleet over from Cluster API's topology controller, replacing no machine"),
    'Topologist',
    async (client, options) => (await import('../../operations/takeover.js')).planTakeover(client, options),
  );
}
