import * as z from 'zod';

// Otherwise zod tries `new Function` as each schema is made, which the content security policy refuses and reports.
z.config({ jitless: true });
