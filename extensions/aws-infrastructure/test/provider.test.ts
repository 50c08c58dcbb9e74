import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { kinds } from '../../../src/api/index.js';
import { awsKind, startFixture } from './fixture.js';

vi.setConfig({ testTimeout: 600_000 });

const GC = 'aws.cluster.x-k8s.io/external-resource-gc';
const stops = [];
let proxy;
let account;
let createCluster;
let restartProvider;
/** What earlier tests left in the account on purpose. */
let earlier;

beforeAll(async () => {
  ({ proxy, account, createCluster, restartProvider } = await startFixture((stop) => stops.unshift(stop)));
});

afterAll(async () => {
  for (const stop of stops) await stop();
});

beforeEach(async () => {
  proxy.intercept = undefined;
  proxy.calls = [];
  earlier = await account.everything();
});

const present = async () => (await account.everything()).filter((id) => !earlier.includes(id));
const ownedBy = (name, value = 'owned') => ({ [`kubernetes.io/cluster/${name}`]: value });
const serviceOf = (name, value?) => ({ ...ownedBy(name, value), 'kubernetes.io/service-name': 'shop/web' });
const isDeletion = ({ action }) => action.startsWith('Delete');
const deleted = () => proxy.calls.filter(isDeletion).map(({ target }) => target);

/** What a workload cluster makes behind the provider's back, in the stages in which it must go. */
async function addTenants(name, status, count = 1) {
  const make = account.inside(status);
  const [balancers, targetGroups, securityGroups] = [[await make.application(serviceOf(name))], [], []];
  for (let made = 0; made < count; made++) {
    balancers.push(await make.classic(serviceOf(name)), await make.network(serviceOf(name)));
    targetGroups.push(await make.targetGroup(serviceOf(name)));
    securityGroups.push(await make.securityGroup(ownedBy(name)));
  }
  return [balancers, targetGroups, securityGroups];
}

async function provisionedCluster(name) {
  const cluster = await createCluster(name);
  return { ...cluster, status: await cluster.provisioned() };
}

test("deleting a Cluster removes its own and its tenant's resources in order, and leaves exactly the others'", async () => {
  // The namesake's resources have the same tags as those that must go.
  const others = await Promise.all([provisionedCluster('beta'), provisionedCluster('alpha')]);
  await addTenants('beta', others[0].status);
  await addTenants('alpha', others[1].status);
  const theirs = await present();

  const alpha = await provisionedCluster('alpha');
  const { vpcId, subnetIds, securityGroupId, targetGroupArn } = alpha.status;
  const { host } = (await alpha.space.get(kinds.cluster, 'alpha')).spec.controlPlaneEndpoint;
  const api = (await account.elb.describeLoadBalancers({})).LoadBalancers.find(({ DNSName }) => DNSName === host);
  expect(api).toMatchObject({ VpcId: vpcId, Type: 'network', SecurityGroups: [securityGroupId] });
  const tenants = await addTenants('alpha', alpha.status, 22);

  proxy.calls = [];
  await alpha.remove();
  await alpha.gone();
  expect(await present()).toEqual(theirs);
  const order = deleted();
  for (const stage of [[api.LoadBalancerArn], [targetGroupArn], ...tenants, [securityGroupId], subnetIds, [vpcId]]) {
    expect(order.splice(0, stage.length).sort()).toEqual(stage.toSorted());
  }
  expect(order).toEqual([]);
  const firstDeletion = proxy.calls.findIndex(isDeletion);
  const laterPages = proxy.calls.filter(({ params }) => params.Marker);
  expect(new Set(laterPages.map(({ params }) => params.Version)).size).toBe(2);
  expect(proxy.calls.indexOf(laterPages.at(-1))).toBeLessThan(firstDeletion);
  const events = await alpha.space.list({ apiVersion: 'v1', kind: 'Event' });
  const announced = events.filter(({ source }) => source.component === 'aws-infrastructure');
  expect(announced.map(({ message }) => message.split(' ').at(-1)).sort()).toEqual(deleted().sort());
});

test('a provider that is killed after every single deletion still finishes, and deletes nothing else', async () => {
  const cluster = await provisionedCluster('fragile');
  await addTenants('fragile', cluster.status);
  const doomed = await present();
  proxy.intercept = async (call, forward) => {
    if (!isDeletion(call)) return;
    await forward();
    await restartProvider();
  };
  await cluster.remove();
  await cluster.gone();
  expect(deleted().sort()).toEqual(doomed);
  expect(await account.everything()).toEqual(earlier);
});

test('creation whose every reply is lost makes each resource once, and later edits converge', async () => {
  proxy.intercept = async ({ action }, forward) => /^(Create|Authorize)/.test(action) && (await forward()) && 'Lost';
  const cluster = await provisionedCluster('lossy');
  const creations = proxy.calls
    .filter(({ action }) => action.startsWith('Create'))
    .map(({ action }) => action.slice(6));
  expect(creations).toEqual(['Vpc', 'Subnet', 'Subnet', 'SecurityGroup', 'TargetGroup', 'LoadBalancer', 'Listener']);
  proxy.intercept = undefined;

  const { name } = (await cluster.infrastructure()).metadata;
  const open = async () => {
    const { SecurityGroups } = await account.ec2.describeSecurityGroups({ GroupIds: [cluster.status.securityGroupId] });
    return SecurityGroups[0].IpPermissions.flatMap(({ IpRanges }) => IpRanges.map(({ CidrIp }) => CidrIp)).sort();
  };
  for (const allowedCidrBlocks of [['192.168.0.0/24'], []]) {
    await cluster.space.edit(awsKind, name, ({ spec }) => Object.assign(spec, { allowedCidrBlocks }));
    await expect.poll(open, { timeout: 60_000, interval: 300 }).toEqual(['10.8.0.0/16', ...allowedCidrBlocks]);
  }
  const move = cluster.space.edit(awsKind, name, ({ spec }) => Object.assign(spec, { region: 'eu-west-2' }));
  await expect(move).rejects.toThrow(/spec\.region.*cannot change/);
});

test('deletion finishes when creation had failed halfway', async () => {
  proxy.intercept = ({ action }) => action === 'CreateLoadBalancer' && 'TooManyLoadBalancers';
  const cluster = await createCluster('half');
  await cluster.says('InfrastructureReady', /cannot create the API load balancer: TooManyLoadBalancers/);
  expect(await present()).toHaveLength(5);
  await cluster.remove();
  await cluster.gone();
  expect(await present()).toEqual([]);
});

test('a blocker and throttling are named and retried, NotFound is success, and what is not owned stays', async () => {
  const cluster = await provisionedCluster('stuck');
  const make = account.inside(cluster.status);
  const [[balancer], , [group]] = await addTenants('stuck', cluster.status);
  const partner = await make.securityGroup(ownedBy('stuck'));
  for (const [GroupId, other] of [
    [group, partner],
    [partner, group],
  ]) {
    const rule = { IpProtocol: 'tcp', FromPort: 80, ToPort: 80, UserIdGroupPairs: [{ GroupId: other }] };
    await account.ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions: [rule] });
  }
  const spared = [
    await make.classic(serviceOf('stuck', 'shared')),
    await make.network(ownedBy('stuck')),
    await make.targetGroup(serviceOf('another')),
    await make.securityGroup({ ...ownedBy('stuck'), 'aws:eks:cluster-name': 'stuck' }),
  ];
  const { NetworkInterface } = await account.ec2.createNetworkInterface({
    SubnetId: cluster.status.subnetIds[0],
    Groups: [group],
    Description: 'left by a pod',
  });

  proxy.intercept = (call) => isDeletion(call) && call.target === balancer && 'Throttling';
  await cluster.remove();
  await cluster.says('Deleting', /cannot delete the load balancer .*Throttling/);
  proxy.intercept = (call) => isDeletion(call) && call.target === group && 'DependencyViolation';
  const message = await cluster.says('Deleting', 'DependencyViolation');
  expect(message).toContain(`${group}, which is used by network interface ${NetworkInterface.NetworkInterfaceId}`);
  expect(await present()).toEqual(expect.arrayContaining([cluster.status.vpcId, ...cluster.status.subnetIds]));
  expect((await account.ec2.describeSecurityGroups({ GroupIds: [group] })).SecurityGroups[0].IpPermissions).toEqual([]);

  await account.ec2.deleteNetworkInterface({ NetworkInterfaceId: NetworkInterface.NetworkInterfaceId });
  proxy.calls = [];
  proxy.intercept = async (call, forward) => isDeletion(call) && (await forward()) && 'InvalidID.NotFound';
  await cluster.gone();
  expect(await present()).toEqual(spared.sort());
  expect(
    proxy.calls.slice(proxy.calls.findIndex(isDeletion)).filter(({ action }) => action === 'DescribeVpcs'),
  ).toEqual([]);
});

test("an annotation that cannot be read keeps everything, and false keeps the tenant's resources", async () => {
  const cluster = await provisionedCluster('kept');
  const tenants = await addTenants('kept', cluster.status);
  const before = await present();
  const { name } = (await cluster.infrastructure()).metadata;
  const annotate = (value) => cluster.space.edit(awsKind, name, ({ metadata }) => (metadata.annotations[GC] = value));
  await annotate('perhaps');
  await cluster.remove();
  await cluster.says('Deleting', `AWSNetworkCluster ${name}: the annotation ${GC} is "perhaps"`);
  expect(await present()).toEqual(before);
  await annotate('false');
  await cluster.gone();
  expect(await present()).toEqual(tenants.flat().sort());
});

test("with the gate off the tenant's resources stay", async () => {
  await restartProvider('--feature-gates=ExternalResourceGC=false');
  const cluster = await provisionedCluster('gated');
  const tenants = await addTenants('gated', cluster.status);
  await cluster.remove();
  await cluster.gone();
  expect(await present()).toEqual(tenants.flat().sort());
});
