import { afterAll } from 'vitest';
import { cleanUp } from './midstream';

// Vitest kills its workers, so their exit hooks never run.
afterAll(cleanUp);
