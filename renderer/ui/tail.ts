const NEAR_END = 24;

/**
 * Whether a growing view should stay at its end. Only scrolling up lets go: by the time that a scroll is reported,
 * the content may have grown again, so being short of the end proves nothing.
 */
export class Tail {
  held = true;
  private top = 0;

  scrolled({ scrollTop, scrollHeight, clientHeight }: Element): void {
    this.held = scrollHeight - scrollTop - clientHeight < NEAR_END || (this.held && scrollTop >= this.top);
    this.top = scrollTop;
  }
}
