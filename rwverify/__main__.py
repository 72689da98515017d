from rwverify.cli import main

main()
