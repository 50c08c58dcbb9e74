import { type Clock, systemClock } from '../clock.js';

export interface RateLimit {
  perSecond: number;
  burst: number;
}

export class TokenBucket {
  /** At most `burst`; negative while reservations are waiting. */
  private tokens: number;
  private countedAt: number;

  constructor(
    private readonly limit: RateLimit,
    private readonly clock: Clock = systemClock,
  ) {
    if (!(limit.perSecond > 0 && limit.burst >= 1)) throw new Error('a rate limit needs perSecond > 0 and burst >= 1');
    this.tokens = limit.burst;
    this.countedAt = clock.now();
  }

  /** Takes a token, on credit if need be, and returns how many milliseconds to wait before using it. */
  reserve(): number {
    this.refill();
    this.tokens -= 1;
    return this.tokens >= 0 ? 0 : (-this.tokens / this.limit.perSecond) * 1000;
  }

  /** Takes a token only if there is one now. */
  tryTake(): boolean {
    this.refill();
    if (this.tokens < 1) return false;
    this.tokens -= 1;
    return true;
  }

  private refill(): void {
    const now = this.clock.now();
    this.tokens = Math.min(this.limit.burst, this.tokens + ((now - this.countedAt) / 1000) * this.limit.perSecond);
    this.countedAt = now;
  }
}
