// An app's view of its own database, through Google's official clients, in one form for both modes.
import { emulatorVariable } from './google.mjs';

// The clients must look for no credentials.
Object.assign(process.env, {
  METADATA_SERVER_DETECTION: 'none',
  GCE_METADATA_HOST: '127.0.0.1:1',
  GCE_METADATA_IP: '127.0.0.1:1',
});

async function firestoreApp(options) {
  const { Firestore } = await import('@google-cloud/firestore');
  const client = new Firestore(options);
  return {
    client,
    put: (documents) => {
      const batch = client.batch();
      for (const [path, data] of Object.entries(documents)) batch.set(client.doc(path), data);
      return batch.commit();
    },
    get: async (path) => (await client.doc(path).get()).data(),
    top: async (name, field, limit) => {
      const { docs } = await client.collectionGroup(name).orderBy(field, 'desc').limit(limit).get();
      return docs.map((document) => [document.id, document.get(field)]);
    },
    close: () => client.terminate(),
  };
}

async function datastoreApp(options) {
  const { Datastore } = await import('@google-cloud/datastore');
  const client = new Datastore(options);
  // A path is Kind/name/..., in which #7 is a numeric id, after an optional "namespace:".
  const key = (text) => {
    const [path, namespace] = text.split(':').reverse();
    const steps = path.split('/').map((step) => (step[0] === '#' ? Number(step.slice(1)) : step));
    return client.key({ namespace, path: steps });
  };
  return {
    client,
    key,
    put: (documents) =>
      client.save(Object.entries(documents).map(([path, data]) => ({ key: key(path), data }))),
    get: async (path) => {
      const [entity] = await client.get(key(path));
      return entity && Object.fromEntries(Object.entries(entity));
    },
    top: async (kind, field, limit) => {
      const query = client.createQuery(kind).order(field, { descending: true }).limit(limit);
      const [entities] = await query.run();
      return entities.map((entity) => [entity[client.KEY].path.at(-1), entity[field]]);
    },
    close: () => Promise.all([...client.clients_.values()].map((each) => each.close())),
  };
}

// Gives {client, put({path: data}), get(path), top(collection, field, limit), close()}.
export function openApp(mode, host, projectId, options = {}) {
  process.env[emulatorVariable(mode)] = host;
  return (mode === 'firestore' ? firestoreApp : datastoreApp)({ projectId, ...options });
}
