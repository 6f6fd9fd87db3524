export { Credentials, credentialsUnder } from "./document";
export { quotedCredentialSpans } from "./text";
