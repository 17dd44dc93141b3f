import { signIn } from "../core/api.ts";
import { useTitle } from "../core/dom.ts";
import { useSubmit } from "../core/submit.ts";
import { Notice } from "../parts/notice.tsx";

export function SignIn() {
  useTitle("Sign in");
  const { onSubmit, isBusy, refusal } = useSubmit((form) => signIn(String(form.get("token")).trim()));
  return (
    <form class="card form sign-in" onSubmit={onSubmit}>
      <h1>Sign in</h1>
      <p class="muted">
        This server needs its token. On its machine, <code>shamal ui --print-token</code> prints it.
      </p>
      <label class="field">
        Token
        <input name="token" type="password" autocomplete="current-password" required />
      </label>
      <Notice>{refusal}</Notice>
      <button type="submit" class="primary" aria-busy={isBusy}>
        Sign in
      </button>
    </form>
  );
}
