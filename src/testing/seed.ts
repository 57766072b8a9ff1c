import fc from 'fast-check';

// Property tests repeat exactly. Set FUZZ_SEED and FUZZ_RUNS to explore further.
fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 4747), numRuns: Number(process.env.FUZZ_RUNS ?? 100) });
