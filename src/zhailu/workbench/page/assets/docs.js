// The OpenAPI page.
import { authorization } from "./server.js";

window.SwaggerUIBundle({
  url: "/openapi.json",
  domNode: document.querySelector("main"),
  validatorUrl: null,
  syntaxHighlight: false, // It needs inline styles, which the page's policy forbids.
  requestInterceptor: (request) => ({ ...request, headers: { ...authorization(), ...request.headers } }),
});
