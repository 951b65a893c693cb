import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { startKindSchema, stepReportSchema } from '../api/results/turn.js';
import type { Hosting } from '../warmbox/embedded.js';

type Tally = { operation: string; status: number; count: number; seconds: number };

/** What this process has done. Prometheus adds up the replicas. */
export class Metrics {
  readonly registry = new Registry();
  // Plain numbers until a scrape: finding a labelled series costs more than the rest of a request's bookkeeping.
  readonly #requests = new Map<string, Tally>();

  constructor(hosting: Hosting) {
    this.#watchTurns(hosting);
    const registers = [this.registry];
    const requests = this.#requests;
    const tallied = (name: string, help: string, field: 'count' | 'seconds'): Counter =>
      new Counter({
        name,
        help,
        registers,
        labelNames: ['operation', 'status'],
        collect() {
          this.reset();
          for (const tally of requests.values())
            this.inc({ operation: tally.operation, status: tally.status }, tally[field]);
        },
      });
    tallied('warmbox_http_requests_total', 'Requests answered.', 'count');
    tallied('warmbox_http_request_seconds_total', 'Time spent answering them.', 'seconds');
    new Gauge({
      name: 'warmbox_sandboxes',
      help: 'Sandboxes that this process keeps running.',
      registers,
      labelNames: ['state'],
      collect() {
        for (const [state, count] of Object.entries(hosting.running())) this.set({ state }, count);
      },
    });
    new Gauge({
      name: 'process_resident_memory_bytes',
      help: "The server's own memory, without its sandboxes.",
      registers,
      collect() {
        this.set(process.memoryUsage.rss());
      },
    });
  }

  countRequest(operation: string, status: number, durationMs: number): void {
    const key = operation + status;
    const tally = this.#requests.get(key) ?? { operation, status, count: 0, seconds: 0 };
    tally.count += 1;
    tally.seconds += durationMs / 1000;
    this.#requests.set(key, tally);
  }

  #watchTurns(hosting: Hosting): void {
    const registers = [this.registry];
    const turns = new Counter({ name: 'warmbox_turns_total', help: 'Turns.', registers, labelNames: ['start'] });
    const steps = new Counter({ name: 'warmbox_steps_total', help: 'Steps.', registers, labelNames: ['status'] });
    const saved = new Counter({
      name: 'warmbox_saved_seconds_total',
      help: 'Setup time that turns did not wait for.',
      registers,
    });
    const durations = new Histogram({
      name: 'warmbox_turn_duration_seconds',
      help: 'How long prepare took.',
      registers,
      labelNames: ['start'],
      buckets: [0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 30, 120, 600],
    });
    for (const start of startKindSchema.options) turns.inc({ start }, 0);
    for (const status of stepReportSchema.shape.status.options) steps.inc({ status }, 0);
    hosting.onTurn((report) => {
      turns.inc({ start: report.start });
      durations.observe({ start: report.start }, report.durationMs / 1000);
      saved.inc(report.savedMs / 1000);
      for (const { status } of report.steps) steps.inc({ status });
    });
  }
}
