import { annotations, kinds } from '../../api/names.js';
import { Informer, type KubeObject, type Manager, type ReconcileContext, type Runnable } from '../../core/index.js';
import { getAt } from '../../json/index.js';
import { isDns1123Label, isDns1123Subdomain } from '../../schema/formats/names.js';
import { listed } from '../provider-kinds.js';
import { onlyLabels } from '../slim.js';

const CA_KEY = 'ca.crt';

/** Follows the Secrets that ExtensionConfigs take their CA from: one metadata-only watch each, and no data cached. */
export class CaSecrets implements Runnable {
  readonly #watches = new Map<string, { reference: string; informer: Informer }>();

  constructor(
    private readonly manager: Manager,
    private readonly onChange: (configName: string) => void,
  ) {}

  start(): void {}

  stop(): void {
    for (const configName of [...this.#watches.keys()]) this.forget(configName);
  }

  forget(configName: string): void {
    this.#watches.get(configName)?.informer.stop();
    this.#watches.delete(configName);
  }

  /** The CA bundle in base64, or undefined if the config asks for none. */
  async bundleFor({ metadata }: KubeObject, { client, signal }: ReconcileContext): Promise<string | undefined> {
    const reference = metadata.annotations?.[annotations.injectCaFromSecret];
    if (this.#watches.get(metadata.name)?.reference !== reference) this.forget(metadata.name);
    if (reference === undefined) return undefined;
    const [namespace = '', name = '', ...rest] = reference.split('/');
    if (!isDns1123Label(namespace) || !isDns1123Subdomain(name) || rest.length > 0) {
      throw new Error(`the annotation ${annotations.injectCaFromSecret} must name a Secret as <namespace>/<name>`);
    }
    const informer = this.#watches.get(metadata.name)?.informer ?? this.#watch(metadata.name, namespace, name);
    await listed(informer, signal);
    const secret = await client.find(kinds.secret, reference);
    if (!secret) throw new Error(`the Secret ${reference}, which should hold the CA, does not exist`);
    const bundle = getAt(secret, ['data', CA_KEY]);
    if (typeof bundle === 'string' && bundle !== '') return bundle;
    throw new Error(`the Secret ${reference} has nothing under the key ${CA_KEY}`);
  }

  #watch(configName: string, namespace: string, name: string): Informer {
    const selection = { namespace, fieldSelector: `metadata.name=${name}`, metadataOnly: true, transform: onlyLabels };
    const informer = new Informer(kinds.secret, selection, this.manager);
    informer.subscribe(({ initial }) => initial || this.onChange(configName));
    this.#watches.set(configName, { reference: `${namespace}/${name}`, informer });
    return informer;
  }
}
