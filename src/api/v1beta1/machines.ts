import type { Rewriter } from './rewriter.js';

/** Keeps `apiVersion`, `kind` and `name` of a core ObjectReference. */
export function narrowReference(reference: Rewriter): void {
  reference.drop('namespace', 'uid', 'resourceVersion', 'fieldPath');
}

/** The settings that a control plane and a worker group have alike, in a class and in a topology. */
export function convertMachineSettings(part: Rewriter): void {
  part.refuseNewer('deletion', 'healthCheck', 'naming');
  for (const timeout of ['nodeDrainTimeout', 'nodeVolumeDetachTimeout', 'nodeDeletionTimeout']) {
    part.moveSeconds(timeout, `deletion.${timeout}Seconds`);
  }
  part.move({ machineHealthCheck: 'healthCheck' });
  convertHealthCheck(part.at('healthCheck'));
  part.move({
    namingStrategy: 'naming',
    'strategy.rollingUpdate.deletePolicy': 'deletion.order',
    'strategy.remediation.maxInFlight': 'healthCheck.remediation.maxInFlight',
    strategy: 'rollout.strategy',
  });
}

function convertHealthCheck(check: Rewriter): void {
  narrowReference(check.at('remediationTemplate'));
  check.moveSeconds('nodeStartupTimeout', 'checks.nodeStartupTimeoutSeconds');
  check.move({
    enable: 'enabled',
    unhealthyConditions: 'checks.unhealthyNodeConditions',
    unhealthyMachineConditions: 'checks.unhealthyMachineConditions',
    maxUnhealthy: 'remediation.triggerIf.unhealthyLessThanOrEqualTo',
    unhealthyRange: 'remediation.triggerIf.unhealthyInRange',
    remediationTemplate: 'remediation.templateRef',
  });
  for (const list of ['checks.unhealthyNodeConditions', 'checks.unhealthyMachineConditions']) {
    for (const condition of check.items(list)) condition.moveSeconds('timeout', 'timeoutSeconds');
  }
}

export function workersOf(holder: Rewriter): Rewriter[] {
  return [...holder.items('workers.machineDeployments'), ...holder.items('workers.machinePools')];
}
