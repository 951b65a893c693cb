export type Mirrors = { npm?: string; pypi?: string; apt?: string };

/** Any OpenAI-compatible endpoint. */
export type ModelOptions = { url: string; name: string; apiKey?: string; maxSteps?: number };

export type PackageLimits = { bytes: number; files: number };

export type DockerOptions = { host?: string; runtime?: string; image?: string; runtimeImage?: string };

export type KubernetesOptions = {
  kubeconfig?: string;
  namespace?: string;
  runtimeClass?: string;
  storageClass?: string;
  image?: string;
  runtimeImage?: string;
};

/** Each option has a `WARMBOX_…` environment variable as its default. */
export type OpenOptions = {
  dataDir?: string;
  databaseUrl?: string;
  /** Encrypts secrets and signs links. Replicas must share it. By default, one is made in the data folder. */
  secretKey?: string;
  driver?: 'local' | 'docker' | 'kubernetes';
  docker?: DockerOptions;
  kubernetes?: KubernetesOptions;
  mirrors?: Mirrors;
  model?: ModelOptions;
  /** Spares for an app that does not say. */
  spares?: number;
  maxAwake?: number;
  idleSleepSeconds?: number;
  reclaimAfterSeconds?: number;
  /** How long to wait for a chat that another process holds before `CHAT_BUSY`. */
  busyWaitSeconds?: number;
  packageLimits?: Partial<PackageLimits>;
  /** Told of failures in background work, which no call can report. */
  onBackgroundError?: (error: Error) => void;
};
