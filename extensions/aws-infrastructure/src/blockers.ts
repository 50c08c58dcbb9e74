import { paginateDescribeNetworkInterfaces } from '@aws-sdk/client-ec2';
import { type Aws, allOf } from './aws.js';
import { findSecurityGroups, findSubnets, inVpcs } from './network.js';
import type { Resource, ResourceType } from './plan.js';

const INTERFACE_FILTERS: Partial<Record<ResourceType, string>> = {
  'security group': 'group-id',
  subnet: 'subnet-id',
  VPC: 'vpc-id',
};

/** What still uses a resource. A DependencyViolation says only that something does. */
export async function blockersOf(aws: Aws, { type, id }: Resource): Promise<string[]> {
  if (type === 'target group') {
    const { TargetGroups } = await aws.elb.describeTargetGroups({ TargetGroupArns: [id] });
    return TargetGroups?.[0]?.LoadBalancerArns?.map((arn) => `load balancer ${arn}`) ?? [];
  }
  const Name = INTERFACE_FILTERS[type];
  if (!Name) return [];
  const pages = paginateDescribeNetworkInterfaces({ client: aws.ec2 }, { Filters: [{ Name, Values: [id] }] });
  const interfaces = await allOf(pages, (page) => page.NetworkInterfaces);
  const groupFilter = type === 'VPC' ? inVpcs([id]) : { Name: 'ip-permission.group-id', Values: [id] };
  const groups = type === 'subnet' ? [] : await findSecurityGroups(aws, [groupFilter]);
  const subnets = type === 'VPC' ? await findSubnets(aws, [inVpcs([id])]) : [];
  return [
    ...interfaces.map(
      ({ NetworkInterfaceId, Description }) =>
        `network interface ${NetworkInterfaceId}${Description ? ` (${Description})` : ''}`,
    ),
    ...groups
      .filter(({ GroupId, GroupName }) => GroupId !== id && !(type === 'VPC' && GroupName === 'default'))
      .map(({ GroupId, GroupName }) => `security group ${GroupId} (${GroupName})`),
    ...subnets.map(({ SubnetId }) => `subnet ${SubnetId}`),
  ];
}
