import type { Command } from 'commander';
import { clusterCommand, switchCommand } from '../operations.js';

export function command(): Command {
  return switchCommand(
    clusterCommand('handback', "Hand the fleet back to Cluster API's topology controller"),
    'Cluster API',
    async (client, options) => (await import('../../operations/handback.js')).planHandback(client, options),
  );
}
