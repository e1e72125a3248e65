from storyd_client.cli import main

raise SystemExit(main())
