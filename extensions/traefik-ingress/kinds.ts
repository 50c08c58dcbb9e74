import { defineKind, type KubeObject } from 'topologist/core';

export interface Backend {
  service?: { name: string; port: { name?: string; number?: number } };
}

export interface Ingress extends KubeObject {
  spec: {
    ingressClassName?: string;
    defaultBackend?: Backend;
    tls?: unknown[];
    rules?: { host?: string; http?: { paths: { path?: string; pathType: string; backend: Backend }[] } }[];
  };
}

export interface Service extends KubeObject {
  spec: { clusterIP?: string; externalName?: string; ports?: { name?: string; port: number }[] };
}

export const Ingress = defineKind<Ingress>({ apiVersion: 'networking.k8s.io/v1', kind: 'Ingress' });
export const Service = defineKind<Service>({ apiVersion: 'v1', kind: 'Service' });
