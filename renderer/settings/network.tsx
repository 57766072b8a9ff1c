import type { ReactNode } from 'react';
import type { EngineState } from '../../src/service/engine';
import { Section } from '../ui/form';
import { TextSetting } from './text-setting';

export function Network({ state: { settings } }: { state: EngineState }): ReactNode {
  return (
    <>
      <Section
        title="A corporate proxy"
        about="Midstream reaches servers through it, except those on this machine or in NO_PROXY. A password in this address is never saved, so type it again after a restart."
      >
        <TextSetting
          name="upstreamProxy"
          label="Upstream proxy"
          example="http://proxy.example.com:3128"
          saved={settings.upstreamProxy}
        />
      </Section>
      <Section
        title="Further certificates to trust"
        about="The full path of a PEM file, for a proxy that decrypts or a server with a private CA."
      >
        <TextSetting
          name="upstreamCa"
          label="Upstream CA file"
          example="/etc/ssl/company-root.pem"
          saved={settings.upstreamCa}
        />
      </Section>
    </>
  );
}
