import { Compass, TriangleAlert } from 'lucide-react';
import { Link, useRouteError } from 'react-router';
import { messageOf } from '../../api/errors.js';
import { Button } from '../ui/button.js';
import { Empty } from '../ui/empty.js';
import { Page } from '../ui/page.js';

export function MissingPage() {
  const action = (
    <Link className="button" to="/">
      Go to the overview
    </Link>
  );
  return (
    <Page title="Page not found">
      <Empty icon={Compass} title="There is nothing at this address" action={action} />
    </Page>
  );
}

export function CrashPage() {
  const error = useRouteError();
  const action = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <Page title="Something went wrong">
      <Empty icon={TriangleAlert} title="This view could not be shown" action={action}>
        {messageOf(error)}
      </Empty>
    </Page>
  );
}
