import { Link } from 'react-router';
import { ExampleButton } from '../apps/example-button.js';

const steps = [
  ['Publish a skill', 'Files and instructions for the model, with an entrypoint.sh for whatever it must install.'],
  ['Bind it to an app', 'The app adds a startup script, variables, secrets and a network policy.'],
  ['Send a turn', 'The chat gets its own sandbox. Setup runs once, and you see every step’s log.'],
];

export function Welcome() {
  return (
    <section className="card welcome">
      <div>
        <h2>Welcome to warmbox</h2>
        <p className="muted">The example app has a startup script and a Python skill. It needs no model and no key.</p>
      </div>
      <ol>
        {steps.map(([title, text], index) => (
          <li key={title}>
            <span className="ordinal">{index + 1}</span>
            <div>
              <strong>{title}</strong>
              <p className="muted">{text}</p>
            </div>
          </li>
        ))}
      </ol>
      <div className="row wrap">
        <ExampleButton primary />
        <Link className="button" to="/new-app">
          Make my own app
        </Link>
      </div>
    </section>
  );
}
