// Needs this package's dependencies, so import it only after `buildProvider`.
import { randomUUID } from 'node:crypto';
import { EC2 } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancing } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';

const asTags = (tags) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
const newName = () => `t-${randomUUID().slice(0, 18)}`;

/** The account as a workload cluster and its operator see it, past the provider's proxy. */
export function openAccount(endpoint: string, region: string) {
  const config = { endpoint, region, credentials: { accessKeyId: 'testing', secretAccessKey: 'testing' } };
  const [ec2, classic, elb] = [new EC2(config), new ElasticLoadBalancing(config), new ElasticLoadBalancingV2(config)];

  /** Each makes one resource in a provisioned cluster's VPC, and returns what the provider would delete it by. */
  function inside({ vpcId: VpcId, subnetIds: Subnets, securityGroupId }) {
    const balancer = (Type) => async (tags) =>
      (await elb.createLoadBalancer({ Name: newName(), Type, Subnets, Tags: asTags(tags) })).LoadBalancers[0]
        .LoadBalancerArn;
    return {
      async classic(tags) {
        const LoadBalancerName = newName();
        const Listeners = [{ Protocol: 'tcp', LoadBalancerPort: 80, InstancePort: 30080 }];
        // Given no group, moto makes an untagged one.
        const SecurityGroups = [securityGroupId];
        await classic.createLoadBalancer({ LoadBalancerName, Subnets, SecurityGroups, Listeners, Tags: asTags(tags) });
        return LoadBalancerName;
      },
      network: balancer('network'),
      application: balancer('application'),
      async targetGroup(tags) {
        const request = { Name: newName(), VpcId, Protocol: 'TCP', Port: 30080, Tags: asTags(tags) };
        return (await elb.createTargetGroup(request)).TargetGroups[0].TargetGroupArn;
      },
      async securityGroup(tags) {
        const TagSpecifications = [{ ResourceType: 'security-group', Tags: asTags(tags) }];
        const request = { VpcId, GroupName: newName(), Description: 'of a tenant', TagSpecifications };
        return (await ec2.createSecurityGroup(request)).GroupId;
      },
    };
  }

  /** Everything in the region but what AWS itself puts there. */
  async function everything(): Promise<string[]> {
    const paging = { PageSize: 400 };
    return [
      ...(await ec2.describeVpcs({})).Vpcs.filter(({ IsDefault }) => !IsDefault).map(({ VpcId }) => VpcId),
      ...(await ec2.describeSubnets({})).Subnets.filter((each) => !each.DefaultForAz).map(({ SubnetId }) => SubnetId),
      ...(await ec2.describeSecurityGroups({})).SecurityGroups.filter(({ GroupName }) => GroupName !== 'default').map(
        ({ GroupId }) => GroupId,
      ),
      ...(await classic.describeLoadBalancers(paging)).LoadBalancerDescriptions.map((each) => each.LoadBalancerName),
      ...(await elb.describeLoadBalancers(paging)).LoadBalancers.map(({ LoadBalancerArn }) => LoadBalancerArn),
      ...(await elb.describeTargetGroups(paging)).TargetGroups.map(({ TargetGroupArn }) => TargetGroupArn),
    ].sort();
  }

  return { ec2, elb, inside, everything };
}
